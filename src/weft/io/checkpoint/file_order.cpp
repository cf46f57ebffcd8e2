#include <weft/io/checkpoint/file_order.hpp>

#include <weft/io/hdf5/slice.hpp>
#include <weft/mesh/global_order.hpp>

#include <limits>

namespace weft::checkpointing {
namespace {

using namespace meshing;

std::vector<std::int64_t> positions_by_sorting(std::span<const std::int64_t> keys, int width) {
  std::vector<SortKey> pairs(keys.size() / width);
  for (std::size_t row = 0; row < pairs.size(); ++row)
    pairs[row] = {keys[row * width], width > 1 ? keys[row * width + 1] : 0};
  for (int next = 2; next < width; ++next) {  // a position stands for the entries so far
    const std::vector<std::int64_t> so_far = shared_positions(pairs);
    for (std::size_t row = 0; row < pairs.size(); ++row) pairs[row] = {so_far[row], keys[row * width + next]};
  }
  return global_positions(pairs);
}

/// Input numbers mostly have no gaps, and then need no sorting.
std::vector<std::int64_t> positions_of_numbers(std::span<const std::int64_t> numbers, std::int64_t total) {
  const auto lowest =
      world().min(numbers.empty() ? std::numeric_limits<std::int64_t>::max() : std::ranges::min(numbers));
  const auto highest = world().max<std::int64_t>(numbers.empty() ? 0 : std::ranges::max(numbers));
  if (highest - lowest != total - 1) return positions_by_sorting(numbers, 1);
  auto positions = large_vector<std::int64_t>(numbers.size());
  std::ranges::transform(numbers, positions.begin(), [&](std::int64_t number) { return number - lowest; });
  return positions;
}

}  // namespace

FileOrder::FileOrder(std::span<const std::int64_t> keys, int key_width)
    : size_(world().sum<std::int64_t>(std::ssize(keys) / key_width)) {
  const auto positions = key_width == 1 ? positions_of_numbers(keys, size_) : positions_by_sorting(keys, key_width);
  const hdf5::Slice slice(size_);
  local_rows_ = rows_by_rank(positions.size(), [&](std::size_t row) { return positions[row] / slice.rows_per_rank; });
  const AdjacencyList<std::int64_t> arrived = send_rows(positions, 1, local_rows_);
  slice_rows_ = {large_vector<std::int32_t>(arrived.values.size()), arrived.offsets};
  std::ranges::transform(arrived.values, slice_rows_.values.begin(),
                         [&](std::int64_t position) { return static_cast<std::int32_t>(position - slice.first); });
}

}  // namespace weft::checkpointing
