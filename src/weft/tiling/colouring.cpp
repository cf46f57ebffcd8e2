#include <weft/tiling/colouring.hpp>

#include <bit>
#include <utility>

namespace weft::tiling {

std::vector<int> colour_blocks(int block_count, std::int64_t target_count, const TargetsOf& targets_of) {
  constexpr int none = -1, colours_per_round = 32;
  std::vector<int> colours(block_count, none);
  std::vector<std::int64_t> targets;
  // Greedily, with a bit for each colour that has reached a target. Blocks that find none free wait for the next round.
  for (int first_colour = 0, waiting = block_count; waiting > 0; first_colour += colours_per_round) {
    std::vector<std::uint32_t> reached(target_count);
    for (int block = 0; block < block_count; ++block) {
      if (colours[block] != none) continue;
      targets.clear();
      targets_of(block, targets);
      std::uint32_t taken = 0;
      for (const std::int64_t target : targets) taken |= reached[target];
      const int bit = std::countr_one(taken);
      if (bit == colours_per_round) continue;
      for (const std::int64_t target : targets) reached[target] |= 1U << bit;
      colours[block] = first_colour + bit;
      --waiting;
    }
  }
  return colours;
}

AdjacencyList<int> predecessors(std::span<const int> order, std::int64_t target_count, const TargetsOf& targets_of) {
  constexpr int none = -1;
  std::vector<int> latest_change(target_count, none), latest_follower(order.size(), none);
  std::vector<std::int64_t> targets;
  AdjacencyList<int> result;
  for (int position = 0; position < std::ssize(order); ++position) {
    targets.clear();
    targets_of(order[position], targets);
    for (const std::int64_t target : targets) {
      const int earlier = std::exchange(latest_change[target], position);
      if (earlier == none || earlier == position) continue;
      if (std::exchange(latest_follower[earlier], position) != position) result.values.push_back(earlier);
    }
    result.end_row();
  }
  return result;
}

}  // namespace weft::tiling
