#pragma once

#include <weft/base/adjacency_list.hpp>

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace weft::tiling {

/// Appends the targets that a block changes. Repeats do no harm.
using TargetsOf = std::function<void(int block, std::vector<std::int64_t>& targets)>;

/// Gives each block a colour, from 0 up, so that no two blocks of one colour change the same target.
std::vector<int> colour_blocks(int block_count, std::int64_t target_count, const TargetsOf& targets_of);

/// For each position in `order`, the earlier positions whose blocks were the last to change one of its block's targets.
/// Blocks that wait for just these change every target in that order.
AdjacencyList<int> predecessors(std::span<const int> order, std::int64_t target_count, const TargetsOf& targets_of);

}  // namespace weft::tiling
