#pragma once

#include <weft/mesh/mesh.hpp>

#include <functional>
#include <vector>

namespace weft::test {

/// The same cells and tags with scrambled vertex numbers, so that cells meet in every orientation. Collective.
Mesh shuffled(const Mesh& mesh);

/// Small shuffled meshes of the unit interval, square and cube, with cells of unequal shapes. Collective.
std::vector<Mesh> unit_meshes();

/// The unit square or cube in n layers of quadrilaterals, hexahedra or prisms, of which some are cut into triangles,
/// prisms or tetrahedra. It is shuffled, and has no tags. Collective.
Mesh hybrid(CellType type, std::int64_t n);

/// The image of a mesh in a space of some dimension, with cells of some degree. Collective.
Mesh mapped(const Mesh& mesh, int degree, int dimension,
            const std::function<std::array<double, 3>(const std::array<double, 3>&)>& map);

}  // namespace weft::test
