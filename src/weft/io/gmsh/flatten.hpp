#pragma once

#include <weft/mesh/mesh_arrays.hpp>

namespace weft::gmsh {

/// Drops the coordinates from axis `dim` on, with which files pad a flat mesh. Returns false if they vary over the
/// vertices with the numbers in `used`; others, such as the centre of an arc, have no say.
bool flatten(MeshArrays& arrays, int dim, const std::vector<std::int64_t>& used);

}  // namespace weft::gmsh
