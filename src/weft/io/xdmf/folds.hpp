#pragma once

#include <weft/mesh/mesh_arrays.hpp>
#include <weft/mesh/points.hpp>

namespace weft::xdmf {

/// Throws if two simplices lie on the same side of a facet that they share. Their vertices are indices of the points.
void check_folds(const CellArray& cells, const meshing::Points& points);

}  // namespace weft::xdmf
