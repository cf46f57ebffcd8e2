#include <weft/mesh/part.hpp>

#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>

namespace weft::meshing {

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
