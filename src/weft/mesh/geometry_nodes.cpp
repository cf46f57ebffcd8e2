#include <weft/mesh/geometry_nodes.hpp>

#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>
#include <weft/mesh/node_numbering.hpp>
#include <weft/mesh/spread.hpp>

#include <numeric>

namespace weft {
namespace {

using namespace meshing;

/// On a periodic mesh each cell has nodes of its own.
NodePattern geometry_pattern(const GeometryElement& element, bool is_periodic) {
  const CellType cell = element.type();
  NodePattern pattern{element.node_count()};
  if (is_periodic) {
    std::vector<int> all(pattern.arity);
    std::iota(all.begin(), all.end(), 0);
    pattern.entities.push_back({dimension(cell), 0, {all}});
    return pattern;
  }
  for (int dim = 0; dim <= dimension(cell); ++dim) {
    for (int entity = 0; entity < std::ssize(entity_vertices(cell, dim)); ++entity) {
      const GeometryElement& part = GeometryElement::get(entity_type(cell, dim, entity), element.degree());
      const auto by_entity = points_by_entity(part.type(), part.nodes());
      std::vector<Point> inside;
      for (const int node : by_entity[dim][0]) inside.push_back(part.nodes()[node]);
      if (!inside.empty())
        pattern.entities.push_back({dim, entity, oriented_nodes(cell, dim, entity, inside, element.nodes())});
    }
  }
  return pattern;
}

void require_agreement(const Mesh& mesh, const Spread& spread) {
  const auto low = spread.low.read_with_ghosts(), high = spread.high.read_with_ghosts();
  const Points lows{spread.low.dim(), low}, highs{spread.low.dim(), high};
  const double tolerance = 1000 * rounding_tolerance(global_box(bounding_box(lows)));
  world().fail_together([&] {
    for (int b = 0; b < std::ssize(mesh.blocks()); ++b) {
      const op2::Map& nodes = mesh.blocks()[b].nodes;
      for (std::size_t k = 0; k < nodes.values().size(); ++k) {
        const std::int32_t node = nodes.values()[k];
        if (std::ranges::max(highs[node] - lows[node]) <= tolerance) continue;
        fail("cell {} and a neighbour disagree on where its point {} lies, by {:.3g}",
             mesh.cell_numbers(b)[k / nodes.arity()], k % nodes.arity(), std::ranges::max(highs[node] - lows[node]));
      }
    }
  });
}

}  // namespace

std::vector<op2::Map> meshing::joined_nodes(const Mesh& mesh) {
  std::vector<NodePattern> patterns;
  patterns.reserve(mesh.blocks().size());
  for (const CellBlock& block : mesh.blocks())
    patterns.push_back(geometry_pattern(GeometryElement::get(block.type, mesh.geometry_degree()), false));
  return number_nodes(mesh, patterns, "the geometry");
}

void meshing::attach_points(const Mesh& mesh, MeshState& state, const Part& part) {
  std::vector<NodePattern> patterns;
  patterns.reserve(part.blocks.size());
  for (const Part::Block& block : part.blocks)
    patterns.push_back(geometry_pattern(GeometryElement::get(block.type, part.geometry_degree), part.is_periodic));
  const std::vector<op2::Map> maps = number_nodes(mesh, patterns, "the geometry");
  const Spread spread(maps[0].to(), part.geometric_dimension);
  for (std::size_t b = 0; b < maps.size(); ++b) {
    state.blocks[b].nodes = maps[b];
    spread.include(maps[b], part.blocks[b].points);
  }
  require_agreement(mesh, spread);
  state.coordinates = spread.low;  // unlike the last to be written, the least does not depend on the partition
}

}  // namespace weft
