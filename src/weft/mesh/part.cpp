#include <weft/mesh/part.hpp>

#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>
#include <weft/mesh/routing.hpp>

namespace weft::meshing {

std::uint64_t winding_of(std::span<const std::int64_t> numbers, std::span<const std::int64_t> shifts) {
  const auto lowest = std::ranges::min_element(numbers) - numbers.begin();
  std::uint64_t sum = 0;
  for (std::size_t k = 0; k < numbers.size(); ++k) sum += scramble(scramble(numbers[k]) + (shifts[k] - shifts[lowest]));
  return sum;
}

int CellRows::lowest_corner(std::size_t cell, std::span<const int> corners,
                            std::span<const std::int64_t> numbers) const {
  return std::ranges::min(corners, {}, [&](int corner) { return numbers[(*this)[cell][corner]]; });
}

std::uint64_t CellRows::winding(std::size_t cell, std::span<const int> corners,
                                std::span<const std::int64_t> numbers) const {
  if (shifts.empty()) return 0;
  std::array<std::int64_t, 8> own_numbers{}, own_shifts{};
  for (std::size_t k = 0; k < corners.size(); ++k) {
    own_numbers[k] = numbers[(*this)[cell][corners[k]]];
    own_shifts[k] = shift(cell, corners[k]);
  }
  return winding_of(std::span(own_numbers).first(corners.size()), own_shifts);
}

int CellRows::orientation(std::size_t cell, int dim, int local, std::span<const std::int64_t> numbers) const {
  const std::vector<int>& corners = entity_vertices(type, dim)[local];
  std::array<std::int64_t, 8> own{};
  std::ranges::transform(corners, own.begin(), [&](int corner) { return numbers[(*this)[cell][corner]]; });
  return least_symmetry(entity_type(type, dim, local), std::span(own).first(corners.size()));
}

int Part::point_width(const Block& block) const {
  return has_points() ? GeometryElement::get(block.type, geometry_degree).node_count() * geometric_dimension : 0;
}

CellShapes Part::shapes(std::size_t block) const {
  const Block& cells = blocks[block];
  if (has_points()) return {GeometryElement::get(cells.type, geometry_degree), {geometric_dimension, cells.points}};
  return CellShapes::from_vertices(cells.type, {geometric_dimension, coordinates}, cells.vertices);
}

void check_cell_limit(std::int64_t local_cells) {
  if (const std::int64_t most = world().max(local_cells); most > max_cells_per_rank) {
    fail("one rank would hold {} cells, and the limit is {} per rank", most, max_cells_per_rank);
  }
}

std::vector<std::int32_t> inverse(std::span<const std::int32_t> permutation) {
  auto positions = large_vector<std::int32_t>(permutation.size());
  for (std::int32_t i = 0; i < std::ssize(permutation); ++i) positions[permutation[i]] = i;
  return positions;
}

}  // namespace weft::meshing
