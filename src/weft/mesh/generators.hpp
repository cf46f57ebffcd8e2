#pragma once

#include <weft/mesh/mesh.hpp>

#include <array>
#include <cstdint>

// Uniform meshes, of which each rank builds only its own share. All are collective.
//
// Facet tags 1 to 6 are the sides where x is lowest, x highest, y lowest, and so on. Vertices and cells are numbered
// from 0, fastest in x.
namespace weft {

struct LatticeOptions {
  /// Simplices if not given. A brick is one quadrilateral or hexahedron, or two prisms that stand along z.
  std::optional<CellType> cell;
  /// The axes whose two sides are joined. Each needs 2 bricks or more, and its sides have no tags.
  std::array<bool, 3> periodic{};
};

/// The ends are named "left" and "right".
Mesh interval(std::int64_t n, double low, double high, const LatticeOptions& options = {});
Mesh unit_interval(std::int64_t n, const LatticeOptions& options = {});

/// Two triangles per rectangle, cut from lower left to upper right. The sides are "left", "right", "bottom", "top".
Mesh rectangle(std::int64_t nx, std::int64_t ny, const std::array<double, 2>& low, const std::array<double, 2>& high,
               const LatticeOptions& options = {});
Mesh unit_square(std::int64_t nx, std::int64_t ny, const LatticeOptions& options = {});

/// Six tetrahedra around the main diagonal of each brick. The sides are "left", "right", "front", "back", "bottom",
/// "top".
Mesh box(std::int64_t nx, std::int64_t ny, std::int64_t nz, const std::array<double, 3>& low,
         const std::array<double, 3>& high, const LatticeOptions& options = {});
Mesh unit_cube(std::int64_t nx, std::int64_t ny, std::int64_t nz, const LatticeOptions& options = {});

}  // namespace weft
