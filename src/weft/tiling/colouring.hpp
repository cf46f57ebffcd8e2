#pragma once

#include <weft/tiling/schedule.hpp>

namespace weft::tiling {

/// Blocks of one loop in groups that become tiles, sorted by colour.
struct Seeds {
  AdjacencyList<std::int32_t> blocks;
  std::vector<int> lanes;
};

/// Deals equal runs of consecutive groups to the lanes. Colours rise along each lane, and skip those of neighbours in
/// other lanes. Groups are neighbours if they reach the same block through one of `touches`.
Seeds colour_seeds(const ChainPattern& chain, std::span<const Touch> touches, const AdjacencyList<std::int32_t>& groups,
                   int lanes);

/// Finds each tile's predecessors from what it really touches, and raises its colour above theirs. This repairs the
/// conflicts between tiles that were apart as seeds and have grown together.
void repair_colours(const ChainPattern& chain, Schedule& schedule);

}  // namespace weft::tiling
