#pragma once

#include <compare>
#include <cstdint>
#include <vector>

namespace weft::kernels {

/// Parts of a map's rows whose targets are consecutive, such as the nodes inside each face of a cell.
struct SegmentKind {
  int count() const { return static_cast<int>(entries.size()) / length; }

  int length;
  /// Permutations, of which each segment picks some: in turn, position j takes what position `turn[j]` holds.
  std::vector<std::vector<int>> turns;
  std::vector<int> entries;  ///< of the row, with shape (segments, length): who gets each position after the turns
  auto operator<=>(const SegmentKind&) const = default;
};

struct SegmentsBinding {
  /// To a row of words for each element: the least target of each segment, and then, if there are any turns, a word
  /// with a bit for each turn of each segment, from the lowest up.
  int pointer;
  std::vector<SegmentKind> kinds;
  auto operator<=>(const SegmentsBinding&) const = default;
};

}  // namespace weft::kernels
