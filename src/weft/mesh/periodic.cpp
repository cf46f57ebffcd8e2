#include <weft/mesh/periodic.hpp>

#include <weft/base/fail.hpp>
#include <weft/mesh/number_index.hpp>
#include <weft/mesh/part_arrays.hpp>

#include <numeric>

namespace weft::meshing {
namespace {

/// For each vertex, the first that pairs link it with. The numbers are in increasing order.
std::vector<std::int32_t> first_copies(const std::vector<std::int64_t>& numbers,
                                       const std::vector<std::array<std::int64_t, 2>>& pairs) {
  const NumberIndex index(numbers);
  std::vector<std::int32_t> first(numbers.size());
  std::iota(first.begin(), first.end(), 0);
  const auto root = [&](std::int64_t number) {
    std::int32_t vertex = index.find(number);
    if (vertex == NumberIndex::absent) fail("a periodic pair has vertex {}, which is in no cell", number);
    while (first[vertex] != vertex) vertex = first[vertex] = first[first[vertex]];
    return vertex;
  };
  for (const auto& [a, b] : pairs) {
    const auto [low, high] = std::minmax({root(a), root(b)});
    first[high] = low;
  }
  for (std::int32_t& vertex : first) vertex = first[vertex];
  return first;
}

void require_three_cells_across(const Part& part, const std::vector<std::int32_t>& first) {
  std::vector<std::uint8_t> is_paired(first.size());
  for (std::int32_t vertex = 0; vertex < std::ssize(first); ++vertex) {
    if (first[vertex] != vertex) is_paired[vertex] = is_paired[first[vertex]] = 1;
  }
  std::vector<std::array<std::int32_t, 3>> sightings;  // from a vertex, of a joined vertex, as one of its copies
  for (const CellRows& rows : part.topology().blocks) {
    for (std::size_t k = 0; k < rows.vertices.size(); ++k) {
      const std::int32_t copy = rows.vertices[k];
      if (is_paired[copy] == 0) continue;
      for (const std::int32_t vertex : rows[k / rows.arity]) sightings.push_back({vertex, first[copy], copy});
    }
  }
  sort_unique(sightings);
  const auto twice =
      std::ranges::adjacent_find(sightings, [](const auto& a, const auto& b) { return a[0] == b[0] && a[1] == b[1]; });
  if (twice == sightings.end()) return;
  fail(
      "the periodic vertices {} and {} are fewer than 3 cells apart, so they cannot be joined; refine the mesh, or "
      "leave "
      "it open and use a PeriodicBC",
      part.vertex_numbers[twice[0][2]], part.vertex_numbers[twice[1][2]]);
}

}  // namespace

void join_vertices(Part& part, const std::function<std::int64_t(std::int64_t)>& joined) {
  for (std::size_t b = 0; b < part.blocks.size() && !part.has_points(); ++b) {
    const CellShapes shapes = part.shapes(b);
    for (std::int32_t cell = 0; cell < shapes.size(); ++cell) shapes.append_nodes(cell, part.blocks[b].points);
  }
  part.coordinates.clear();
  part.is_periodic = true;
  std::vector<std::int64_t> numbers(part.vertex_numbers.size());
  std::ranges::transform(part.vertex_numbers, numbers.begin(), joined);
  sort_unique(part.vertex_numbers = numbers);
  const NumberIndex index(part.vertex_numbers);
  for (Part::Block& block : part.blocks) {
    for (std::int32_t& vertex : block.vertices) vertex = index.find(numbers[vertex]);
    orient_cells(part, block);
  }
}

void join_pairs(Part& part, const std::vector<std::array<std::int64_t, 2>>& pairs, std::vector<TaggedFacets>& groups) {
  const std::vector<std::int64_t> numbers = part.vertex_numbers;
  const std::vector<std::int32_t> first = first_copies(numbers, pairs);
  require_three_cells_across(part, first);
  const auto joined = [&, index = NumberIndex(numbers)](std::int64_t number) {
    const std::int32_t vertex = index.find(number);
    return vertex == NumberIndex::absent ? number : numbers[first[vertex]];
  };
  join_vertices(part, joined);
  for (TaggedFacets& group : groups) {
    for (auto* list : {&group.vertices, &group.quadrilaterals}) std::ranges::transform(*list, list->begin(), joined);
  }
}

}  // namespace weft::meshing
