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

/// Cuts a range into blocks, by colour. Blocks of one colour change different data, so they can run at once.
using Plan = AdjacencyList<Range>;

/// Made on first use, and kept with the loop's elements for all loops that change data through the same maps.
std::shared_ptr<const Plan> plan_for(const Loop& loop, Range range, std::int32_t block_size);

}  // namespace weft::op2
