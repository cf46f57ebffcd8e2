#include <weft/mesh/partition.hpp>

#include <weft/base/fail.hpp>
#include <weft/mesh/global_order.hpp>
#include <weft/mesh/hilbert.hpp>
#include <weft/mesh/matching.hpp>
#include <weft/mesh/part_arrays.hpp>
#include <weft/mesh/routing.hpp>
#include <weft/tiling/partition.hpp>

#include <utility>

namespace weft::meshing {
namespace {

/// Marks name their cell by its position among those that travel to the same rank.
std::vector<Mark> move_marks(const std::vector<Mark>& marks, std::span<const int> destinations,
                             const AdjacencyList<std::int32_t>& sent, std::span<const std::int64_t> arrival_offsets) {
  const std::vector<std::int32_t> position = inverse(sent.values);
  AdjacencyList<Mark> arrived = world().exchange(bucket<Mark>(world().size(), [&](auto add) {
    for (const Mark& mark : marks) {
      const int rank = destinations[mark.cell];
      add(rank, {static_cast<std::int32_t>(position[mark.cell] - sent.offsets[rank]), mark.group, mark.facet});
    }
  }));
  for (int rank = 0; rank < world().size(); ++rank) {
    for (auto i = arrived.offsets[rank]; i < arrived.offsets[rank + 1]; ++i) {
      arrived.values[i].cell += static_cast<std::int32_t>(arrival_offsets[rank]);
    }
  }
  return std::move(arrived.values);
}

AdjacencyList<std::int32_t> vertices_by_rank(const Part& part,
                                             std::span<const AdjacencyList<std::int32_t>> cells_by_rank) {
  AdjacencyList<std::int32_t> vertices;
  std::vector<int> last_rank(part.vertex_numbers.size(), -1);
  for (int rank = 0; rank < world().size(); ++rank) {
    for (std::size_t b = 0; b < part.blocks.size(); ++b) {
      const CellRows rows = part.blocks[b].rows();
      for (const std::int32_t cell : cells_by_rank[b][rank]) {
        for (const std::int32_t vertex : rows[cell]) {
          if (std::exchange(last_rank[vertex], rank) != rank) vertices.values.push_back(vertex);
        }
      }
    }
    vertices.end_row();
  }
  return vertices;
}

/// Moves each cell, counted through all blocks, to its destination, with its marks and vertices.
Part migrate(Part part, std::span<const int> destinations) {
  MeshArrays arrived{.geometric_dimension = part.geometric_dimension,
                     .geometry_degree = part.geometry_degree,
                     .is_joined = part.is_periodic,
                     .has_shifts = part.has_shifts};
  std::vector<AdjacencyList<std::int32_t>> sent;
  std::vector<std::vector<Mark>> marks;
  for (const Part::Block& block : part.blocks) {
    sent.push_back(rows_by_rank(block.numbers.size(), [&](std::size_t cell) { return destinations[cell]; }));
    auto numbers = send_rows(block.numbers, 1, sent.back());
    auto vertices = send_rows(take_rows(part.vertex_numbers, 1, block.vertices), vertex_count(block.type), sent.back());
    marks.push_back(move_marks(block.marks, destinations, sent.back(), numbers.offsets));
    arrived.cells.push_back({block.type, std::move(vertices.values), std::move(numbers.values),
                             send_rows(block.points, part.point_width(block), sent.back()).values,
                             send_rows(block.shifts, part.shift_width(block), sent.back()).values});
    destinations = destinations.subspan(block.numbers.size());
  }
  if (!part.has_points()) {
    const auto vertices = vertices_by_rank(part, sent);
    arrived.vertex_numbers = send_rows(part.vertex_numbers, 1, vertices).values;
    arrived.coordinates = send_rows(part.coordinates, part.geometric_dimension, vertices).values;
  }
  Part result = to_part(std::move(arrived));
  result.labels = std::move(part.labels);
  for (std::size_t b = 0; b < marks.size(); ++b) result.blocks[b].marks = std::move(marks[b]);
  return result;
}

/// For each cell, counted through all blocks, the cells across its facets.
AdjacencyList<std::int32_t> neighbours(const Topology& topology, std::int64_t cell_count) {
  const LocalEntities facets = identify_entities(topology, topology.dimension() - 1);
  return bucket<std::int32_t>(cell_count, [&](auto add) {
    std::vector<std::int32_t> seen_from(facets.count, -1);
    std::int32_t cell = 0;
    for (std::size_t b = 0; b < topology.blocks.size(); ++b) {
      const std::size_t arity = entity_vertices(topology.blocks[b].type, topology.dimension() - 1).size();
      for (std::size_t side = 0; side < facets.of_cells[b].size(); side += arity, ++cell) {
        std::array<std::int32_t, 6> met{};  // a narrow periodic mesh has cells that share two facets
        auto last = met.begin();
        for (const std::int32_t facet : std::span(facets.of_cells[b]).subspan(side, arity)) {
          const std::int32_t other = std::exchange(seen_from[facet], cell);
          if (other < 0 || std::find(met.begin(), last, other) != last) continue;
          *last++ = other;
          add(cell, other);
          add(other, cell);
        }
      }
    }
  });
}

}  // namespace

Part partition_along_curve(Part part) {
  if (world().size() == 1) return part;
  Box box;
  for (std::size_t b = 0; b < part.blocks.size(); ++b) box.include(bounding_box(part.shapes(b).points()));
  const HilbertCurve curve(part.geometric_dimension, global_box(box), 63);
  std::vector<SortKey> keys;
  for (std::size_t b = 0; b < part.blocks.size(); ++b) {
    const CellShapes shapes = part.shapes(b);
    for (std::size_t cell = 0; const std::int64_t number : part.blocks[b].numbers)
      keys.push_back({static_cast<std::int64_t>(curve.position(shapes.centroid(cell++))), number});
  }
  const std::int64_t total = world().sum(part.cell_count());
  std::vector<int> destinations;
  for (const std::int64_t position : global_positions(keys)) {
    destinations.push_back(static_cast<int>(position * world().size() / total));
  }
  return migrate(std::move(part), destinations);
}

Part partition_by_graph(Part part) {
  if (world().size() == 1) return part;
  // With fewer cells METIS leaves ranks empty, and prints complaints.
  constexpr std::int64_t fewest_cells_per_rank = 20;
  if (world().sum(part.cell_count()) < fewest_cells_per_rank * world().size())
    return partition_along_curve(std::move(part));
  std::vector<int> destinations;
  world().fail_together([&] {
    if (world().rank() == 0)
      destinations = tiling::partition_graph(neighbours(part.topology(), part.cell_count()), world().size());
  });
  return balanced(migrate(std::move(part), destinations));
}

Part balanced(Part part) {
  const std::int64_t total = world().sum(part.cell_count()), most = world().max(part.cell_count());
  const std::int64_t ranks = world().size(), allowed = std::max((total + ranks - 1) / ranks, total * 21 / (20 * ranks));
  return most <= allowed ? std::move(part) : partition_along_curve(std::move(part));
}

}  // namespace weft::meshing
