#include <weft/forms/assembly/entity_selection.hpp>

#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>
#include <weft/mesh/points.hpp>

#include <algorithm>

namespace weft {
namespace {

// Axes along which the corners agree keep their value to the bit, so that `x[0] == 0.3` holds on such a side.
Point centre_of(const meshing::Points& points, std::span<const std::int32_t> vertices,
                const std::vector<int>& corners) {
  const Point first = points[vertices[corners[0]]];
  Point centre = first;
  for (const int corner : corners) {
    const Point point = points[vertices[corner]];
    for (int axis = 0; axis < points.dim; ++axis)
      centre[axis] += (point[axis] - first[axis]) / static_cast<double>(corners.size());
  }
  return centre;
}

}  // namespace

std::vector<CellEntities> select_entities(const Mesh& mesh, const Tags& tags) {
  std::vector<CellEntities> selected;
  for (const FacetGroup& group : mesh.facets(tags))
    selected.push_back({group.block, mesh.dimension() - 1, group.local_facet, group.cells});
  return selected;
}

std::vector<CellEntities> select_entities(const Mesh& mesh, const PointPredicate& belongs) {
  const auto coordinates = mesh.coordinates().read_with_ghosts();
  const meshing::Points points{mesh.geometric_dimension(), coordinates};
  std::vector<bool> vertex_belongs(points.size());
  world().fail_together([&] {
    for (std::size_t vertex = 0; vertex < points.size(); ++vertex) vertex_belongs[vertex] = belongs(points[vertex]);
  });

  std::vector<CellEntities> selected;
  for (int b = 0; b < std::ssize(mesh.blocks()); ++b) {
    const CellBlock& block = mesh.blocks()[b];
    std::vector<std::int32_t> touching;
    for (std::int32_t cell = 0, count = block.cells.size(); cell < count; ++cell) {
      if (std::ranges::any_of(block.vertices.row(cell),
                              [&](std::int32_t vertex) { return bool{vertex_belongs[vertex]}; }))
        touching.push_back(cell);
    }
    for (int dim = 0; dim <= mesh.dimension(); ++dim) {
      for (int local = 0; const std::vector<int>& corners : entity_vertices(block.type, dim)) {
        // The centre tells a side from an edge that cuts across a corner of the domain.
        const auto is_outside = [&](std::int32_t cell) {
          const auto row = block.vertices.row(cell);
          return !std::ranges::all_of(corners, [&](int corner) { return bool{vertex_belongs[row[corner]]}; }) ||
                 !belongs(centre_of(points, row, corners));
        };
        std::vector<std::int32_t> cells = touching;
        world().fail_together([&] { std::erase_if(cells, is_outside); });
        const op2::Subset subset(block.cells, std::move(cells));
        if (subset.global_size() > 0) selected.push_back({b, dim, local, subset});
        ++local;
      }
    }
  }
  if (selected.empty())
    fail("the predicate of a Dirichlet condition holds at no vertex of the mesh; compare coordinates with a tolerance");
  return selected;
}

}  // namespace weft
