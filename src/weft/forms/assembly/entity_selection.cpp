#include <weft/forms/assembly/entity_selection.hpp>

#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>
#include <weft/forms/assembly/curved_sides.hpp>
#include <weft/mesh/facet_shape.hpp>

#include <algorithm>

namespace weft {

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
  std::vector<CornerFacets> cornered;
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
        const meshing::EntityCentres centres(shapes, dim, local);
        std::vector<std::int32_t> whole, chords;
        world().fail_together([&] {
          for (const std::int32_t cell : touching) {
            if (std::ranges::all_of(corners, corner_belongs(cell)))
              (belongs(centres(cell)) ? whole : chords).push_back(cell);
          }
        });
        const op2::Subset subset(block.cells, whole);
        if (dim == mesh.dimension() - 1) cornered.push_back({b, local, std::move(whole), std::move(chords)});
        if (subset.global_size() > 0) selected.push_back({b, dim, local, subset});
        ++local;
      }
    }
  }
  std::ranges::copy(chords_of_curved_sides(mesh, cornered), std::back_inserter(selected));
  if (selected.empty())
    fail("the predicate of a Dirichlet condition holds at no vertex of the mesh; compare coordinates with a tolerance");
  return selected;
}

}  // namespace weft
