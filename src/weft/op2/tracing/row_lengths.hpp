#pragma once

#include <weft/op2/loop.hpp>

#include <vector>

namespace weft::op2 {

/// A loop through ragged maps as one loop for each length of row, so that each can be traced and vectorised like one
/// through ordinary maps. Collective.
std::vector<Loop> split_by_row_lengths(const Loop& loop);

}  // namespace weft::op2
