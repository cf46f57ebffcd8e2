#include <weft/io/reading/cells.hpp>

#include <weft/base/fail.hpp>
#include <weft/base/log.hpp>
#include <weft/io/reading/node_sources.hpp>
#include <weft/mesh/geometry_element.hpp>
#include <weft/mesh/number_index.hpp>
#include <weft/mesh/part_arrays.hpp>

#include <numeric>

namespace weft::reading {
namespace {

using namespace meshing;

/// Hands out the positions of nodes, and remembers which were asked for.
class NodeTable {
 public:
  /// The vertices must be sorted.
  explicit NodeTable(const MeshArrays& arrays)
      : numbers_(arrays.vertex_numbers),
        index_(numbers_),
        points_{arrays.geometric_dimension, arrays.coordinates},
        is_used_(numbers_.size()) {}

  Point take(std::int64_t node, std::int64_t cell) {
    const std::int32_t row = index_.find(node);
    if (row == NumberIndex::absent) fail("cell {} has node {}, which does not exist", cell, node);
    is_used_[row] = true;
    return points_[row];
  }

  void report_unused() const {
    const auto count = std::count(is_used_.begin(), is_used_.end(), false);
    if (count == 0) return;
    const std::int64_t lowest = numbers_[std::find(is_used_.begin(), is_used_.end(), false) - is_used_.begin()];
    warn(count == 1
             ? fmt::format("node {} is in no cell of the mesh, and is left out", lowest)
             : fmt::format("node {} and {} more are in no cell of the mesh, and are left out", lowest, count - 1));
  }

 private:
  std::span<const std::int64_t> numbers_;
  NumberIndex index_;
  Points points_;
  std::vector<bool> is_used_;
};

/// By differences, which keeps given nodes exact and loses no digits far from the origin.
Point weighted_sum(std::span<const NodeSource> terms, std::span<const Point> nodes) {
  const Point& first = nodes[terms[0].node];
  Point offset{};
  for (const auto& [node, weight] : terms.subspan(1)) offset = offset + weight * (nodes[node] - first);
  return first + offset;
}

CellArray curved_cells(Block block, NodeTable& table, int dim) {
  const ElementType& type = *block.type;
  const std::vector<std::vector<NodeSource>> sources = node_sources(type);
  CellArray cells{.type = *type.shape, .numbers = std::move(block.numbers)};
  cells.vertices.reserve(cells.numbers.size() * type.corners);
  cells.points.reserve(cells.numbers.size() * sources.size() * dim);
  std::vector<Point> nodes(type.nodes);
  for (std::size_t row = 0; row < cells.numbers.size(); ++row) {
    std::ranges::copy(block.corners(row), std::back_inserter(cells.vertices));
    for (int k = 0; k < type.nodes; ++k) nodes[k] = table.take(block.nodes[row * type.nodes + k], cells.numbers[row]);
    for (const std::vector<NodeSource>& terms : sources)
      std::copy_n(weighted_sum(terms, nodes).begin(), dim, std::back_inserter(cells.points));
  }
  return cells;
}

void add_curved_cells(MeshArrays& arrays, std::vector<Block> blocks) {
  if (arrays.vertex_numbers.empty()) {
    arrays.vertex_numbers.resize(arrays.coordinates.size() / arrays.geometric_dimension);
    std::iota(arrays.vertex_numbers.begin(), arrays.vertex_numbers.end(), 0);
  }
  sort_vertices(arrays);
  if (!arrays.vertex_numbers.empty() && arrays.vertex_numbers[0] < 0)
    fail("the node number {} is negative", arrays.vertex_numbers[0]);
  NodeTable table(arrays);
  for (Block& block : blocks) arrays.cells.push_back(curved_cells(std::move(block), table, arrays.geometric_dimension));
  table.report_unused();
  arrays.coordinates = {};
  arrays.vertex_numbers = {};
}

}  // namespace

void check_cell_types(std::span<const Block> blocks) {
  for (const Block& block : blocks) {
    const ElementType &type = *block.type, &first = *blocks[0].type;
    if (!type.shape) fail("the {} is not supported; cells in 3D are tetrahedra, hexahedra or prisms", type.name());
    if (type.degree > max_geometry_degree)
      fail("the {} has order {}, but cells have order {} at most", type.name(), type.degree, max_geometry_degree);
    if (!determines_cell(type)) {
      fail("the {} is not supported, since its nodes leave its shape open; save complete elements", type.name());
    }
    if (type.degree != first.degree) {
      fail("the {} has order {} and the {} has order {}, but all cells of a mesh need the same", first.name(),
           first.degree, type.name(), type.degree);
    }
  }
}

void add_cells(MeshArrays& arrays, std::vector<Block> blocks) {
  arrays.geometry_degree = blocks[0].type->degree;
  if (arrays.has_points()) return add_curved_cells(arrays, std::move(blocks));
  for (Block& block : blocks)
    arrays.cells.push_back({*block.type->shape, std::move(block.nodes), std::move(block.numbers)});
}

}  // namespace weft::reading
