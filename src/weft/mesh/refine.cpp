#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>
#include <weft/mesh/global_order.hpp>
#include <weft/mesh/mesh_state.hpp>
#include <weft/mesh/partition.hpp>
#include <weft/mesh/points.hpp>

#include <algorithm>
#include <array>
#include <limits>
#include <numeric>

namespace weft {
namespace {

using namespace meshing;

/// The nodes of a cell are its vertices, then the midpoints of its edges. Midpoints come after the vertices of the
/// mesh in the order of their edges' vertex numbers, so each child below lists its nodes by increasing number.
using Child = std::vector<int>;

/// The ways to cut a cell. A tetrahedron has one for each diagonal of its inner octahedron.
const std::vector<std::vector<Child>>& patterns(CellType type) {
  static const std::array<std::vector<std::vector<Child>>, 3> all{{
      {{{0, 2}, {1, 2}}},
      {{{0, 5, 4}, {1, 5, 3}, {2, 4, 3}, {5, 4, 3}}},
      {{{0, 9, 8, 7}, {1, 9, 6, 5}, {2, 8, 6, 4}, {3, 7, 5, 4}, {9, 8, 7, 5}, {9, 8, 6, 5}, {8, 7, 5, 4}, {8, 6, 5, 4}},
       {{0, 9, 8, 7}, {1, 9, 6, 5}, {2, 8, 6, 4}, {3, 7, 5, 4}, {9, 8, 7, 6}, {9, 7, 6, 5}, {8, 7, 6, 4}, {7, 6, 5, 4}},
       {{0, 9, 8, 7},
        {1, 9, 6, 5},
        {2, 8, 6, 4},
        {3, 7, 5, 4},
        {9, 8, 7, 4},
        {9, 8, 6, 4},
        {9, 7, 5, 4},
        {9, 6, 5, 4}}},
  }};
  return all[static_cast<std::size_t>(type)];
}

using Nodes = std::array<std::int32_t, 10>;

/// The shortest diagonal keeps the children well shaped. Near ties go to the first, so rounding has no say.
std::uint8_t best_pattern(const Points& points, const Nodes& nodes) {
  constexpr std::array<std::array<int, 2>, 3> diagonals{{{8, 5}, {7, 6}, {9, 4}}};
  std::uint8_t best = 0;
  double shortest = std::numeric_limits<double>::infinity();
  for (std::uint8_t pattern = 0; pattern < 3; ++pattern) {
    const Point a = points[nodes[diagonals[pattern][0]]], b = points[nodes[diagonals[pattern][1]]];
    double squared = 0;
    for (int axis = 0; axis < 3; ++axis) squared += (a[axis] - b[axis]) * (a[axis] - b[axis]);
    if (squared >= 0.999 * shortest) continue;
    shortest = squared;
    best = pattern;
  }
  return best;
}

/// For each facet of a cell, the (child, facet) pairs that cover it.
std::vector<std::vector<std::array<int, 2>>> facet_pieces(CellType type, const std::vector<Child>& children) {
  std::vector<std::vector<int>> node_vertices = entity_vertices(type, 0);
  std::ranges::copy(entity_vertices(type, 1), std::back_inserter(node_vertices));
  const auto& facets = entity_vertices(type, dimension(type) - 1);
  std::vector<std::vector<std::array<int, 2>>> pieces(facets.size());
  for (std::size_t whole = 0; whole < facets.size(); ++whole) {
    for (int child = 0; child < std::ssize(children); ++child) {
      const auto on_whole = [&](int corner) {
        return std::ranges::includes(facets[whole], node_vertices[children[child][corner]]);
      };
      for (int facet = 0; facet < std::ssize(facets); ++facet) {
        if (std::ranges::all_of(facets[facet], on_whole)) pieces[whole].push_back({child, facet});
      }
    }
  }
  return pieces;
}

std::vector<Mark> inherit(CellType type, std::span<const Mark> marks, std::span<const std::uint8_t> pattern_of_cell) {
  std::vector<std::vector<std::vector<std::array<int, 2>>>> pieces;
  for (const std::vector<Child>& children : patterns(type)) pieces.push_back(facet_pieces(type, children));
  const int children = 1 << dimension(type);
  std::vector<Mark> inherited;
  for (const Mark& mark : marks) {
    const std::int32_t first = mark.cell * children;
    if (mark.facet == Mark::whole_cell) {
      for (int child = 0; child < children; ++child) inherited.push_back({first + child, mark.group});
      continue;
    }
    for (const auto [child, facet] : pieces[pattern_of_cell[mark.cell]][mark.facet])
      inherited.push_back({first + child, mark.group, facet});
  }
  return inherited;
}

/// In one dimension the cells are the edges.
Entities edges_of(const Mesh& mesh) {
  if (mesh.dimension() > 1) return mesh.entities(1);
  const op2::Set& cells = mesh.blocks()[0].cells;
  std::vector<std::int32_t> identity(cells.size());
  std::iota(identity.begin(), identity.end(), 0);
  return {cells, {op2::Map(cells, cells, 1, std::move(identity))}};
}

/// The highest number on any rank, which must leave room for those of the finer mesh.
std::int64_t highest(std::span<const std::int64_t> numbers) {
  const std::int64_t number = world().max<std::int64_t>(numbers.empty() ? 0 : std::ranges::max(numbers));
  if (number >= std::numeric_limits<std::int64_t>::max() / 8)
    fail("the number {} is too high for a mesh to be refined", number);
  return number;
}

void add_midpoints(const Mesh& mesh, const Entities& edges, Part& part) {
  const std::size_t dim = part.geometric_dimension, vertices = part.vertex_numbers.size();
  std::vector<SortKey> keys(edges.set.size_with_ghosts());
  part.coordinates.resize((vertices + keys.size()) * dim);
  for (std::size_t b = 0; b < mesh.blocks().size(); ++b) {
    const CellBlock& block = mesh.blocks()[b];
    const auto& ends = entity_vertices(block.type, 1);
    for (std::int32_t cell = 0, cells = block.cells.size(); cell < cells; ++cell) {
      for (std::size_t local = 0; local < ends.size(); ++local) {
        const std::int32_t edge = edges.from_cells[b].row(cell)[local];
        const std::int32_t from = block.vertices.row(cell)[ends[local][0]],
                           to = block.vertices.row(cell)[ends[local][1]];
        keys[edge] = {part.vertex_numbers[from], part.vertex_numbers[to]};
        double* x = part.coordinates.data();
        for (std::size_t axis = 0; axis < dim; ++axis)
          x[(vertices + edge) * dim + axis] = (x[from * dim + axis] + x[to * dim + axis]) / 2;
      }
    }
  }
  keys.resize(edges.set.size());
  std::vector<std::int64_t> positions = global_positions(keys);
  positions.resize(edges.set.size_with_ghosts());
  op2::update_ghosts(edges.set.halo(), std::span(positions));
  const std::int64_t first = highest(part.vertex_numbers) + 1;
  for (const std::int64_t position : positions) part.vertex_numbers.push_back(first + position);
}

Part::Block cut_cells(const MeshState& mesh, std::size_t b, const op2::Map& edges, const Points& points) {
  const CellBlock& block = mesh.blocks[b];
  const auto& ways = patterns(block.type);
  const std::size_t count = block.cells.size() * ways[0].size();
  Part::Block fine{block.type, large_vector<std::int32_t>(count * block.vertices.arity()),
                   large_vector<std::int64_t>(count)};
  std::vector<std::uint8_t> pattern_of_cell(block.cells.size());
  auto corner = fine.vertices.begin();
  auto number = fine.numbers.begin();
  const auto midpoint = [first = block.vertices.to().size_with_ghosts()](std::int32_t edge) { return first + edge; };
  for (std::int32_t cell = 0; cell < std::ssize(pattern_of_cell); ++cell) {
    Nodes nodes{};
    std::ranges::transform(edges.row(cell), std::ranges::copy(block.vertices.row(cell), nodes.begin()).out, midpoint);
    if (ways.size() > 1) pattern_of_cell[cell] = best_pattern(points, nodes);
    std::int64_t next_number = mesh.cell_numbers[b][cell] * std::ssize(ways[0]);
    for (const Child& child : ways[pattern_of_cell[cell]]) {
      for (const int node : child) *corner++ = nodes[node];
      *number++ = next_number++;
    }
  }
  fine.marks = inherit(block.type, mesh.marks[b], pattern_of_cell);
  return fine;
}

}  // namespace

Mesh refine(const Mesh& mesh) {
  const MeshState& coarse = *mesh.state_;
  std::int64_t cells = 0;
  for (const std::vector<std::int64_t>& numbers : coarse.cell_numbers) {
    highest(numbers);
    cells += std::ssize(numbers);
  }
  check_cell_limit(cells << mesh.dimension());

  const op2::View<const double> coordinates = mesh.coordinates().read_with_ghosts();
  Part part{.geometric_dimension = mesh.geometric_dimension(),
            .coordinates = {coordinates.begin(), coordinates.end()},
            .vertex_numbers = coarse.vertex_numbers,
            .labels = coarse.labels};
  const Entities edges = edges_of(mesh);
  add_midpoints(mesh, edges, part);
  for (std::size_t b = 0; b < coarse.blocks.size(); ++b) {
    part.blocks.push_back(cut_cells(coarse, b, edges.from_cells[b], {part.geometric_dimension, part.coordinates}));
  }
  return Mesh(balanced(std::move(part)));
}

}  // namespace weft
