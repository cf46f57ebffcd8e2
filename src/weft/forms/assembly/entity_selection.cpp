#include <weft/forms/assembly/entity_selection.hpp>

#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>
#include <weft/mesh/facet_shape.hpp>
#include <weft/mesh/spread.hpp>

#include <fmt/format.h>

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

// The facets with one local number whose corners all belong.
struct CornerFacets {
  int block, local;
  std::vector<std::int32_t> whole, chords;  // the sorted cells of those whose centre belongs, and of the others
};

// At each vertex, the normals of one kind of those facets.
meshing::Spread normals_at_vertices(const Mesh& mesh, const std::vector<CornerFacets>& groups,
                                    std::vector<std::int32_t> CornerFacets::* kind) {
  const meshing::Spread spread(mesh.vertices(), 3);
  const auto coordinates = mesh.coordinates().read_with_ghosts();
  for (const CornerFacets& group : groups) {
    const CellBlock& block = mesh.blocks()[group.block];
    const meshing::CellShapes shapes = meshing::shapes_of(mesh, group.block, coordinates);
    const meshing::FacetShapes facets(shapes, group.local);
    const std::size_t arity = block.vertices.arity();
    std::vector<double> normals(3 * arity * shapes.size(), std::nan(""));
    for (const std::int32_t cell : group.*kind) {
      for (const int corner : entity_vertices(block.type, mesh.dimension() - 1)[group.local])
        std::ranges::copy(facets.normal(cell), &normals[3 * (cell * arity + corner)]);
    }
    spread.include(block.vertices, normals);
  }
  return spread;
}

// Chords of a curved side meet at gentle angles. Any other facet may just lie between two places that are meant.
void require_curved_sides(const Mesh& mesh, const std::vector<CornerFacets>& groups) {
  using namespace meshing;
  constexpr double least_bend = 1e-7, most_bend = 1.05;  // a hexagon has 1
  const Spread chords = normals_at_vertices(mesh, groups, &CornerFacets::chords),
               whole = normals_at_vertices(mesh, groups, &CornerFacets::whole);
  const auto low = chords.low.read_with_ghosts(), high = chords.high.read_with_ghosts(),
             whole_low = whole.low.read_with_ghosts(), coordinates = mesh.coordinates().read_with_ghosts();
  world().fail_together([&] {
    for (const CornerFacets& group : groups) {
      const CellBlock& block = mesh.blocks()[group.block];
      for (const std::int32_t cell : group.chords) {
        bool bends = false, joins_whole_facets = true;
        for (const int corner : entity_vertices(block.type, mesh.dimension() - 1)[group.local]) {
          const std::int32_t vertex = block.vertices.row(cell)[corner];
          const Point range = Points{3, high}[vertex] - Points{3, low}[vertex];
          const double bend = std::sqrt(dot(range, range));
          bends = bends || (bend > least_bend && bend < most_bend);
          joins_whole_facets = joins_whole_facets && std::isfinite(Points{3, whole_low}[vertex][0]);
        }
        if (bends && !joins_whole_facets) continue;
        const CellShapes shapes = shapes_of(mesh, group.block, coordinates);
        const Point centre = FacetShapes(shapes, group.local).centre(cell);
        fail(
            "the predicate of a Dirichlet condition holds at the corners of an exterior facet but not at its centre "
            "({}), so it is ambiguous whether the facet is meant; use tags, a wider tolerance, or one condition for "
            "each side or point",
            fmt::join(std::span(centre).first(mesh.geometric_dimension()), ", "));
      }
    }
  });
}

// The exterior facets that stand for a curved side, on which only their corners lie.
std::vector<CellEntities> chords_of_curved_sides(const Mesh& mesh, const std::vector<CornerFacets>& cornered) {
  std::vector<CornerFacets> groups;
  for (const FacetGroup& exterior : mesh.exterior_facets()) {
    const CornerFacets& all = *std::ranges::find_if(cornered, [&](const CornerFacets& facets) {
      return facets.block == exterior.block && facets.local == exterior.local_facet;
    });
    CornerFacets& group = groups.emplace_back(CornerFacets{all.block, all.local});
    for (std::int32_t k = 0; k < exterior.cells.size(); ++k) {
      const std::int32_t cell = exterior.cells[k];
      if (std::ranges::binary_search(all.whole, cell)) group.whole.push_back(cell);
      if (std::ranges::binary_search(all.chords, cell)) group.chords.push_back(cell);
    }
  }
  if (!world().any(std::ranges::any_of(groups, [](const CornerFacets& group) { return !group.chords.empty(); })))
    return {};
  require_curved_sides(mesh, groups);
  std::vector<CellEntities> chords;
  for (const CornerFacets& group : groups) {
    const op2::Subset cells(mesh.blocks()[group.block].cells, group.chords);
    if (cells.global_size() > 0) chords.push_back({group.block, mesh.dimension() - 1, group.local, cells});
  }
  return chords;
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
        const auto basis = shapes.element().evaluate(
            meshing::Embedding(block.type, dim, local)(meshing::reference_centre(entity_type(block.type, dim, local))));
        std::vector<std::int32_t> whole, chords;
        world().fail_together([&] {
          for (const std::int32_t cell : touching) {
            if (std::ranges::all_of(corners, corner_belongs(cell)))
              (belongs(centre_of(shapes, cell, corners[0], basis)) ? whole : chords).push_back(cell);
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
