#pragma once

#include <weft/weft.hpp>

#include <nlohmann/json.hpp>

namespace weft::bench {

/// So many along each side of the unit cube, and none of them affine.
inline Mesh deformed_hexahedra(int n) {
  const Mesh mesh = unit_cube(n, n, n, {CellType::hexahedron});
  const SpatialCoordinate x(mesh);
  displace(mesh, 0.05 * sin(3 * x[0] + 1) * sin(4 * x[1] + 1) * sin(5 * x[2] + 1) * Constant({1, 1, 1}));
  return mesh;
}

/// The mesh of a case: from a file, a lattice of simplices, or deformed hexahedra.
inline Mesh make_mesh(const nlohmann::json& spec) {
  if (spec.contains("file")) return read_mesh(spec["file"].get<std::string>());
  const int n = spec["divisions"];
  if (spec.contains("hexahedra")) return deformed_hexahedra(n);
  return spec["dimension"] == 2 ? unit_square(n, n) : unit_cube(n, n, n);
}

}  // namespace weft::bench
