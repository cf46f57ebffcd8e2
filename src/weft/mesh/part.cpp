#include <weft/mesh/part.hpp>

#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>

namespace weft::meshing {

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
