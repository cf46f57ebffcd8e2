#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

namespace weft::meshing {

template <class T>
void sort_unique(std::vector<T>& values) {
  if (!std::is_sorted(values.begin(), values.end())) std::sort(values.begin(), values.end());
  values.erase(std::unique(values.begin(), values.end()), values.end());
}

/// Finds input numbers in an increasing list, in constant time unless they are bunched very unevenly.
class NumberIndex {
 public:
  static constexpr std::int32_t absent = -1;

  /// The list must outlive the index.
  explicit NumberIndex(std::span<const std::int64_t> numbers) : numbers_(numbers) {
    if (numbers.empty()) return;
    gapless_ = offset(numbers.back()) + 1 == numbers.size();
    if (gapless_) return;
    while (offset(numbers.back()) >> shift_ > numbers.size()) ++shift_;
    for (std::int32_t i = 0; i < std::ssize(numbers); ++i) starts_.resize((offset(numbers[i]) >> shift_) + 1, i);
    starts_.push_back(static_cast<std::int32_t>(numbers.size()));
  }

  /// The position of a number in the list, or `absent`.
  std::int32_t find(std::int64_t number) const {
    if (numbers_.empty() || number < numbers_.front() || number > numbers_.back()) return absent;
    if (gapless_) return static_cast<std::int32_t>(offset(number));
    const std::size_t bin = offset(number) >> shift_;
    const auto found = std::lower_bound(numbers_.begin() + starts_[bin], numbers_.begin() + starts_[bin + 1], number);
    return *found == number ? static_cast<std::int32_t>(found - numbers_.begin()) : absent;
  }

  /// For each of some numbers, whether it is in the list.
  std::vector<std::uint8_t> contains(std::span<const std::int64_t> numbers) const {
    std::vector<std::uint8_t> found(numbers.size());
    std::ranges::transform(numbers, found.begin(), [this](std::int64_t number) { return find(number) != absent; });
    return found;
  }

 private:
  std::uint64_t offset(std::int64_t number) const { return number - numbers_.front(); }

  std::span<const std::int64_t> numbers_;
  bool gapless_ = true;
  int shift_ = 0;
  std::vector<std::int32_t> starts_;  // of bins that are 2^shift_ numbers wide
};

}  // namespace weft::meshing
