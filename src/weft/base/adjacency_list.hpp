#pragma once

#include <weft/base/buffer.hpp>

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace weft {

/// Rows of different lengths in one flat array.
template <class T>
struct AdjacencyList {
  std::vector<T> values;
  std::vector<std::int64_t> offsets{0};  ///< row r is values[offsets[r] .. offsets[r + 1])

  std::size_t size() const { return offsets.size() - 1; }
  std::span<const T> operator[](std::size_t row) const {
    return {values.data() + offsets[row], values.data() + offsets[row + 1]};
  }

  /// Makes a row of the values appended since the last one.
  void end_row() { offsets.push_back(static_cast<std::int64_t>(values.size())); }
};

/// Buckets values by row, keeping their order. `generate(add)` calls `add(row, value)` for each; it runs twice.
template <class T, class Generator>
AdjacencyList<T> bucket(std::size_t rows, const Generator& generate) {
  AdjacencyList<T> list;
  list.offsets = large_vector<std::int64_t>(rows + 2);
  generate([&](std::size_t row, const T&) { ++list.offsets[row + 2]; });
  std::partial_sum(list.offsets.begin(), list.offsets.end(), list.offsets.begin());
  list.values = large_vector<T>(list.offsets.back());
  generate([&](std::size_t row, const T& value) { list.values[list.offsets[row + 1]++] = value; });
  list.offsets.pop_back();
  return list;
}

}  // namespace weft
