#include <weft/forms/assembly/curved_sides.hpp>

#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>
#include <weft/mesh/facet_shape.hpp>
#include <weft/mesh/spread.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace weft {
namespace {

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

}  // namespace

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

}  // namespace weft
