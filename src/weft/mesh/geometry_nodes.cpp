#include <weft/mesh/geometry_nodes.hpp>

#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>
#include <weft/mesh/node_numbering.hpp>
#include <weft/op2/par_loop.hpp>

#include <numeric>

namespace weft {
namespace {

using namespace meshing;

/// The least and the greatest of the values that cells give to each element of a set.
struct Spread {
  Spread(const op2::Set& set, int dim) : low(set, dim, "coordinates"), high(set, dim) {
    std::ranges::fill(low.write(), Box::far);
    std::ranges::fill(high.write(), -Box::far);
  }

  /// `values` has shape (cells, arity, dim).
  void include(const op2::Map& map, std::span<const double> values) const {
    const auto widen = [arity = map.arity(), dim = low.dim()](const double* given, double* const* least,
                                                              double* const* most) {
      for (int k = 0; k < arity * dim; ++k) {
        least[k / dim][k % dim] = std::min(least[k / dim][k % dim], given[k]);
        most[k / dim][k % dim] = std::max(most[k / dim][k % dim], given[k]);
      }
    };
    const op2::Dat<double> given(map.from(), map.arity() * low.dim(), values);
    op2::par_loop(widen, map.from(), op2::read(given), op2::min(low, map), op2::max(high, map));
  }

  op2::Dat<double> low, high;
};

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

bool some_edge_turns(const Mesh& mesh) {
  const int dim = mesh.geometric_dimension();
  const Entities& edges = mesh.entities(1);
  const Spread spread(edges.set, dim);
  for (int b = 0; b < std::ssize(mesh.blocks()); ++b) {
    const CellBlock& block = mesh.blocks()[b];
    const auto coordinates = mesh.coordinates().read_with_ghosts();
    const CellShapes shapes = shapes_of(mesh, b, coordinates);
    std::vector<double> vectors;
    for (std::int32_t cell = 0; cell < shapes.size(); ++cell) {
      for (const std::vector<int>& ends : entity_vertices(block.type, 1)) {
        const auto number = [&](int end) { return mesh.vertex_numbers()[block.vertices.row(cell)[ends[end]]]; };
        const Point edge =
            (number(0) < number(1) ? 1 : -1) * (shapes.vertex(cell, ends[1]) - shapes.vertex(cell, ends[0]));
        vectors.insert(vectors.end(), edge.begin(), edge.begin() + dim);
      }
    }
    spread.include(edges.from_cells[b], vectors);
  }
  const auto low = spread.low.read(), high = spread.high.read();
  const Points lows{dim, low}, highs{dim, high};
  bool turns = false;
  for (std::size_t edge = 0; edge < lows.size(); ++edge)
    turns = turns || std::ranges::max(highs[edge] - lows[edge]) > 1e-5 * std::ranges::max(absolute(lows[edge]));
  return world().any(turns);
}

}  // namespace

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

bool Mesh::has_turning_seam() const {
  if (!is_periodic() || dimension() == 1) return false;
  return cache().get<bool>("turning seam", [&] { return some_edge_turns(*this); });
}

}  // namespace weft
