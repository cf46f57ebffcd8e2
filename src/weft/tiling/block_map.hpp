#pragma once

#include <weft/tiling/pattern.hpp>

#include <algorithm>
#include <bit>

namespace weft::tiling {

/// Coarsens a map. `targets(range, visit)` calls `visit` with spans of what a range of positions reaches.
template <class Targets>
BlockMap make_block_map(const Blocking& from, const Blocking& to, const Targets& targets) {
  const int shift = std::countr_zero(static_cast<unsigned>(to.grain));
  const std::int32_t owned = to.owned, padding = (to.owned_blocks() << shift) - owned;
  std::vector<std::int32_t> latest_source(to.blocks(), -1);
  BlockMap map;
  for (std::int32_t block = 0; block < from.blocks(); ++block) {
    const std::int32_t begin = block * from.grain;
    targets(Range{begin, begin + std::min(from.grain, from.owned - begin)},
            [&](std::span<const std::int32_t> elements) {
              for (const std::int32_t element : elements) {
                const std::int32_t target = (element < owned ? element : element + padding) >> shift;
                if (latest_source[target] == block) continue;
                latest_source[target] = block;
                map.values.push_back(target);
              }
            });
    map.end_row();
  }
  return map;
}

}  // namespace weft::tiling
