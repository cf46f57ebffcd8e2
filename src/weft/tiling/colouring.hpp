#pragma once

#include <cstdint>
#include <functional>
#include <vector>

namespace weft::tiling {

/// Appends the targets that a block changes. Repeats do no harm.
using TargetsOf = std::function<void(int block, std::vector<std::int64_t>& targets)>;

/// Gives each block a colour, from 0 up, so that no two blocks of one colour change the same target.
std::vector<int> colour_blocks(int block_count, std::int64_t target_count, const TargetsOf& targets_of);

}  // namespace weft::tiling
