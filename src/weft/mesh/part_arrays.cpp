#include <weft/mesh/part_arrays.hpp>

#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>
#include <weft/base/log.hpp>
#include <weft/mesh/number_index.hpp>
#include <weft/mesh/points.hpp>

#include <algorithm>
#include <functional>
#include <limits>

namespace weft::meshing {
namespace {

Part::Block index_cells(CellArray cells, const NumberIndex& vertices) {
  Part::Block block{cells.type, large_vector<std::int32_t>(cells.vertices.size()), std::move(cells.numbers)};
  const int arity = vertex_count(cells.type);
  for (std::size_t cell = 0; cell < block.numbers.size(); ++cell) {
    const auto row = std::span(block.vertices).subspan(cell * arity, arity);
    for (int i = 0; i < arity; ++i) {
      const std::int64_t number = cells.vertices[cell * arity + i];
      row[i] = vertices.find(number);
      if (row[i] == NumberIndex::absent)
        fail("cell {} has vertex {}, which does not exist", block.numbers[cell], number);
      for (int j = i; j > 0; --j) {
        if (row[j - 1] == row[j]) fail("cell {} has vertex {} twice", block.numbers[cell], number);
        std::tie(row[j - 1], row[j]) = std::pair(std::min(row[j - 1], row[j]), std::max(row[j - 1], row[j]));
      }
    }
  }
  return block;
}

void drop_unused_vertices(Part& part) {
  std::vector<std::uint8_t> used(part.vertex_numbers.size());
  for (const Part::Block& block : part.blocks) {
    for (const std::int32_t vertex : block.vertices) used[vertex] = 1;
  }
  const std::int64_t count = world().sum<std::int64_t>(std::ranges::count(used, 0));
  if (count == 0) return;

  std::vector<std::int32_t> kept, new_index;
  std::int64_t lowest = std::numeric_limits<std::int64_t>::max();
  for (std::int32_t vertex = 0; vertex < std::ssize(used); ++vertex) {
    new_index.push_back(static_cast<std::int32_t>(kept.size()));
    if (used[vertex] != 0) {
      kept.push_back(vertex);
    } else {
      lowest = std::min(lowest, part.vertex_numbers[vertex]);
    }
  }
  lowest = world().min(lowest);
  warn(count == 1
           ? fmt::format("vertex {} is in no cell of the mesh, and is left out", lowest)
           : fmt::format("vertex {} and {} more are in no cell of the mesh, and are left out", lowest, count - 1));
  part.vertex_numbers = take_rows(part.vertex_numbers, 1, kept);
  part.coordinates = take_rows(part.coordinates, part.geometric_dimension, kept);
  for (Part::Block& block : part.blocks) block.vertices = take_rows(new_index, 1, block.vertices);
}

}  // namespace

void sort_vertices(MeshArrays& arrays) {
  std::vector<std::int64_t>& numbers = arrays.vertex_numbers;
  if (std::ranges::adjacent_find(numbers, std::greater_equal()) == numbers.end()) return;
  std::vector<std::pair<std::int64_t, std::int32_t>> sorted(numbers.size());
  for (std::int32_t row = 0; row < std::ssize(numbers); ++row) sorted[row] = {numbers[row], row};
  std::ranges::sort(sorted);

  const Points points{arrays.geometric_dimension, arrays.coordinates};
  std::vector<std::int32_t> rows;
  for (const auto& [number, row] : sorted) {
    if (rows.empty() || numbers[rows.back()] != number) rows.push_back(row);
    if (points[rows.back()] != points[row]) fail("two different points have the vertex number {}", number);
  }
  arrays.coordinates = take_rows(arrays.coordinates, arrays.geometric_dimension, rows);
  numbers = take_rows(numbers, 1, rows);
}

Part to_part(MeshArrays arrays) {
  Part part{.geometric_dimension = arrays.geometric_dimension};
  world().fail_together([&] {
    sort_vertices(arrays);
    const NumberIndex vertices(arrays.vertex_numbers);
    for (CellArray& cells : arrays.cells) part.blocks.push_back(index_cells(std::move(cells), vertices));
  });
  check_cell_limit(part.cell_count());
  part.coordinates = std::move(arrays.coordinates);
  part.vertex_numbers = std::move(arrays.vertex_numbers);
  drop_unused_vertices(part);
  return part;
}

}  // namespace weft::meshing
