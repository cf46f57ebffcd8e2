#include <weft/forms/assembly/entity_selection.hpp>

#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>
#include <weft/mesh/cell_shape.hpp>

#include <algorithm>

namespace weft {
namespace {

// Axes along which the entity's nodes agree keep their value to the bit, so that `x[0] == 0.3` holds on such a side.
Point centre_of(const meshing::CellShapes& shapes, std::int32_t cell, int corner,
                const meshing::GeometryElement::Basis& basis) {
  const Point first = shapes.vertex(cell, corner);
  Point centre = first;
  for (int k = 0; k < std::ssize(basis); ++k) {
    const Point node = shapes.node(cell, k);
    for (int axis = 0; axis < 3 && std::abs(basis[k].value) > 1e-12; ++axis)
      centre[axis] += basis[k].value * (node[axis] - first[axis]);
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
  std::vector<bool> node_belongs(points.size());
  world().fail_together([&] {
    for (std::size_t node = 0; node < points.size(); ++node) node_belongs[node] = belongs(points[node]);
  });

  std::vector<CellEntities> selected;
  for (int b = 0; b < std::ssize(mesh.blocks()); ++b) {
    const CellBlock& block = mesh.blocks()[b];
    const meshing::CellShapes shapes = meshing::shapes_of(mesh, b, coordinates);
    const auto corner_belongs = [&, nodes = shapes.element().vertex_nodes()](std::int32_t cell) {
      return [&, nodes, row = block.nodes.row(cell)](int corner) { return bool{node_belongs[row[nodes[corner]]]}; };
    };
    std::vector<std::int32_t> touching;
    const std::vector<int>& all_corners = entity_vertices(block.type, mesh.dimension())[0];
    for (std::int32_t cell = 0, count = block.cells.size(); cell < count; ++cell) {
      if (std::ranges::any_of(all_corners, corner_belongs(cell))) touching.push_back(cell);
    }
    for (int dim = 0; dim <= mesh.dimension(); ++dim) {
      for (int local = 0; const std::vector<int>& corners : entity_vertices(block.type, dim)) {
        // The centre tells a side from an edge that cuts across a corner of the domain.
        const auto basis = shapes.element().evaluate(
            meshing::Embedding(block.type, dim, local)(meshing::reference_centre(entity_type(block.type, dim, local))));
        const auto is_outside = [&](std::int32_t cell) {
          return !std::ranges::all_of(corners, corner_belongs(cell)) ||
                 !belongs(centre_of(shapes, cell, corners[0], basis));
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
