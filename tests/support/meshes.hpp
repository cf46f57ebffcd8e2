#pragma once

#include <weft/mesh/mesh.hpp>

#include <vector>

namespace weft::test {

/// The same cells and tags with scrambled vertex numbers, so that cells meet in every orientation. Collective.
Mesh shuffled(const Mesh& mesh);

/// Small shuffled meshes of the unit interval, square and cube, with cells of unequal shapes. Collective.
std::vector<Mesh> unit_meshes();

}  // namespace weft::test
