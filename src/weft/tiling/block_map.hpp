#pragma once

#include <weft/tiling/pattern.hpp>

#include <algorithm>
#include <bit>

namespace weft::tiling {

/// Coarsens a map. `targets(range, visit)` calls `visit` with lists of what a range of positions reaches.
template <class Targets>
BlockMap make_block_map(const Blocking& from, const Blocking& to, const Targets& targets) {
  const int shift = std::countr_zero(static_cast<unsigned>(to.grain));
  const std::int32_t owned = to.owned, padding = (to.owned_blocks() << shift) - owned;
  std::vector<std::int16_t> is_marked(to.blocks());
  BlockMap map;
  for (std::int32_t block = 0; block < from.blocks(); ++block) {
    const std::int32_t begin = block * from.grain;
    const Range range{begin, begin + std::min(from.grain, from.owned - begin)};
    const auto for_each_target = [&](const auto& visit) {
      targets(range, [&](const auto& elements) {
        for (const std::int32_t element : elements) visit((element < owned ? element : element + padding) >> shift);
      });
    };
    const auto take_if_marked = [&](std::int32_t target) {
      if (is_marked[target] == 0) return;
      is_marked[target] = 0;
      map.values.push_back(target);
    };
    // Marking needs no branch, and in a good order the marks lie so close that they are quickly found again.
    std::int32_t lowest = to.blocks(), highest = -1;
    for_each_target([&, marks = is_marked.data()](std::int32_t target) {
      marks[target] = 1;
      lowest = std::min(lowest, target);
      highest = std::max(highest, target);
    });
    if (highest - lowest > from.grain) {
      for_each_target(take_if_marked);
    } else {
      for (std::int32_t target = lowest; target <= highest; ++target) take_if_marked(target);
    }
    map.end_row();
  }
  return map;
}

}  // namespace weft::tiling
