#pragma once

#include <weft/base/communicator.hpp>
#include <weft/mesh/routing.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <functional>
#include <numeric>
#include <span>
#include <vector>

namespace weft::hdf5 {

/// The extents of an array. The first one counts its rows.
using Extents = std::vector<std::int64_t>;

inline std::int64_t row_width(const Extents& extents) {
  return std::reduce(extents.begin() + 1, extents.end(), std::int64_t{1}, std::multiplies());
}

/// The consecutive rows of an array that this rank writes or reads.
struct Slice {
  explicit Slice(std::int64_t rows)
      : rows_per_rank(rows / world().size() + 1),
        first(std::min(rows, rows_per_rank * world().rank())),
        size(std::min(rows_per_rank, rows - first)) {}

  std::int64_t rows_per_rank, first, size;
};

/// This rank's term of an array's checksum. Files hold such sums, so the formula must never change.
template <class T>
std::uint64_t partial_checksum(const Extents& extents, const std::vector<T>& slice) {
  std::uint64_t sum = 0, index = Slice(extents[0]).first * row_width(extents);
  for (const T value : slice)
    sum += meshing::scramble(std::bit_cast<std::uint64_t>(value) ^ meshing::scramble(++index));
  return sum;
}

/// Turns each rank's terms into whole checksums. Collective.
inline void complete_checksums(std::span<std::uint64_t> sums) {
  MPI_Allreduce(MPI_IN_PLACE, sums.data(), static_cast<int>(sums.size()), MPI_UINT64_T, MPI_SUM, world().handle());
}

}  // namespace weft::hdf5
