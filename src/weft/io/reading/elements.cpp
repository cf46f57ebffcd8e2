#include <weft/io/reading/elements.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace weft::reading {

std::string ElementType::name() const { return fmt::format("{}-node {} ({})", nodes, shape_name(), label); }

Block::Key Block::key(std::size_t row) const {
  Key sorted;
  sorted.fill(-1);
  std::ranges::partial_sort_copy(corners(row), sorted);
  return sorted;
}

void add_facets(TaggedFacets& group, const Block& block, std::span<const std::int64_t> rows) {
  auto& list = block.type->shape == CellType::quadrilateral ? group.quadrilaterals : group.vertices;
  for (const std::int64_t row : rows) std::ranges::copy(block.corners(row), std::back_inserter(list));
}

}  // namespace weft::reading
