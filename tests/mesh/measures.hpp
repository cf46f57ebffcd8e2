#pragma once

#include <weft/base/communicator.hpp>
#include <weft/mesh/mesh.hpp>

#include <array>
#include <cmath>
#include <cstdint>
#include <vector>

// Sizes of a mesh and its groups, worked out without forms. All are collective.
namespace weft::test {

/// The length, area or volume of the simplex with some corners of a cell.
inline double simplex_measure(const double* x, int dim, const op2::MapRow& row, const std::vector<int>& corners) {
  std::array<std::array<double, 3>, 3> e{};
  for (std::size_t i = 1; i < corners.size(); ++i) {
    for (int axis = 0; axis < dim; ++axis)
      e[i - 1][axis] = x[row[corners[i]] * dim + axis] - x[row[corners[0]] * dim + axis];
  }
  const std::array normal{e[0][1] * e[1][2] - e[0][2] * e[1][1], e[0][2] * e[1][0] - e[0][0] * e[1][2],
                          e[0][0] * e[1][1] - e[0][1] * e[1][0]};
  const std::array measures{1.0, std::hypot(e[0][0], e[0][1], e[0][2]), std::hypot(normal[0], normal[1], normal[2]) / 2,
                            std::abs(normal[0] * e[2][0] + normal[1] * e[2][1] + normal[2] * e[2][2]) / 6};
  return measures[corners.size() - 1];
}

inline double measure(const Mesh& mesh, const op2::Subset& cells, int dim, int local) {
  const auto x = mesh.coordinates().read_with_ghosts();
  const CellBlock& block = mesh.blocks()[0];
  double sum = 0;
  for (std::int32_t i = 0; i < cells.size(); ++i) {
    sum += simplex_measure(x.data(), mesh.dimension(), block.vertices.row(cells[i]),
                           entity_vertices(block.type, dim)[local]);
  }
  return world().sum(sum);
}

inline double volume(const Mesh& mesh) { return measure(mesh, mesh.blocks()[0].cells, mesh.dimension(), 0); }
inline double volume(const Mesh& mesh, const Tags& tags) {
  return measure(mesh, mesh.cells(tags)[0], mesh.dimension(), 0);
}

inline double area(const Mesh& mesh, const std::vector<FacetGroup>& facets) {
  double sum = 0;
  for (const FacetGroup& group : facets) sum += measure(mesh, group.cells, mesh.dimension() - 1, group.local_facet);
  return sum;
}

inline std::int64_t count(const std::vector<FacetGroup>& facets) {
  std::int64_t sum = 0;
  for (const FacetGroup& group : facets) sum += group.cells.global_size();
  return sum;
}

inline std::int64_t cell_count(const Mesh& mesh) { return mesh.blocks()[0].cells.global_size(); }

}  // namespace weft::test
