#pragma once

#include <weft/base/adjacency_list.hpp>
#include <weft/op2/loop.hpp>

#include <cstdint>
#include <memory>

namespace weft::op2 {

/// Consecutive positions of a loop's elements.
struct Range {
  std::int32_t begin, end;
};

/// A range cut into blocks and sorted by colour. Blocks of one colour change different data, so they can run at once.
/// Each waits only for the few earlier ones that it shares data with, so no thread idles at the end of a colour.
struct Plan {
  std::vector<Range> blocks;
  AdjacencyList<int> predecessors;
};

/// Made on first use, and kept with the loop's elements for all loops that change data through the same maps.
std::shared_ptr<const Plan> plan_for(const Loop& loop, Range range, std::int32_t block_size);

}  // namespace weft::op2
