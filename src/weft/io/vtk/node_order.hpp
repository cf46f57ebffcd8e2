#pragma once

#include <weft/mesh/cell_type.hpp>

#include <array>
#include <vector>

namespace weft::io {

/// The reference coordinates of an equispaced node, times the degree.
using NodeSteps = std::array<int, 3>;

/// The nodes of VTK's Lagrange cell in the order of VTK 9. Its reference cells are Weft's.
std::vector<NodeSteps> vtk_nodes(CellType type, int degree);

}  // namespace weft::io
