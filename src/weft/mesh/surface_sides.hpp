#pragma once

#include <weft/mesh/mesh.hpp>

#include <array>
#include <vector>

namespace weft::meshing {

/// Two signs for each cell of a surface in 3D, counted through all blocks, by which to multiply the cross product of
/// its axes so that neighbours agree on a side. The first depends on the input numbers alone. The second gives the
/// outer side of each connected piece; or, if that is flat, the side towards which the nearest axis points. Throws if a
/// piece has only one side. Collective.
std::vector<std::array<double, 2>> surface_sides(const Mesh& mesh);

}  // namespace weft::meshing
