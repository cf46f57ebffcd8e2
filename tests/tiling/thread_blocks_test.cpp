#include <gtest/gtest.h>
#include <weft/tiling/thread_blocks.hpp>

#include <algorithm>
#include <map>
#include <numeric>
#include <random>
#include <set>

namespace weft::tiling {
namespace {

std::size_t targets_in(std::span<const std::int32_t> block, const Reach& reach) {
  std::set<std::int32_t> targets;
  for (const std::int32_t element : block) {
    if (element >= 0) targets.insert(reach.of(element).begin(), reach.of(element).end());
  }
  return targets.size();
}

void expect_sound(const ThreadBlocks& plan, const BlockRequest& request, const std::vector<Reach>& reaches) {
  std::vector<std::int32_t> members = plan.members, all(request.elements);
  std::erase(members, -1);
  std::ranges::sort(members);
  std::iota(all.begin(), all.end(), 0);
  ASSERT_EQ(members, all);
  std::int64_t bytes = (plan.block_size + request.margin) * request.seat_bytes;
  for (std::size_t r = 0; r < reaches.size(); ++r) {
    bytes += (plan.rooms[r] + request.margin) * reaches[r].staged_bytes;
    for (std::size_t colour = 0; colour + 1 < plan.colour_starts.size(); ++colour) {
      std::map<std::int32_t, int> block_at;
      for (int b = plan.colour_starts[colour]; b < plan.colour_starts[colour + 1]; ++b) {
        ASSERT_GE(plan.block(b)[0], 0);
        ASSERT_TRUE(reaches[r].staged_bytes == 0 ||
                    std::cmp_less_equal(targets_in(plan.block(b), reaches[r]), plan.rooms[r]));
        std::map<std::pair<std::int32_t, int>, std::int32_t> element_at;
        for (int seat = b * plan.block_size; reaches[r].conflicts && seat < (b + 1) * plan.block_size; ++seat) {
          const std::int32_t element = plan.members[seat];
          if (element < 0) continue;
          ASSERT_LT(plan.turns[seat], plan.turn_counts[b]);
          for (const std::int32_t target : reaches[r].of(element)) {
            ASSERT_EQ(block_at.emplace(target, b).first->second, b);
            ASSERT_EQ(element_at.emplace(std::pair(target, plan.turns[seat]), element).first->second, element);
          }
        }
      }
    }
  }
  EXPECT_LE(bytes, request.shared_bytes);
}

TEST(ThreadBlocks, NoneOfAColourAndNoElementsOfATurnShareATarget) {
  for (int seed = 0; seed < 24; ++seed) {
    std::mt19937 random(seed);
    const auto pick = [&](std::vector<int> choices) { return choices[random() % choices.size()]; };
    const BlockRequest request{
        std::array{0, 1, 300, 2500, 2100, 3000}[seed % 6], pick({4, 64, 256}), 20000, pick({0, 8}), pick({0, 100}), 4};
    std::vector<Reach> reaches;
    for (int r = 0; r < 2; ++r) {
      Reach reach{{}, pick({1, 2, 3}), pick({1, 50, 2000}), pick({0, 8, 72}), r == 0 || seed % 2 == 0};
      // Now and then a target lies far off, which makes some blocks ragged.
      for (int k = 0; k < request.elements * reach.arity; ++k)
        reach.targets.push_back(
            static_cast<std::int32_t>((k / 4 + random() % (k % 1000 < 80 ? 2000 : 6)) % reach.set_size));
      reaches.push_back(std::move(reach));
    }
    SCOPED_TRACE(seed);
    expect_sound(plan_thread_blocks(request, reaches), request, reaches);
  }
}

TEST(ThreadBlocks, BecomePatchesWhereTheLoopGoesRowByRow) {
  constexpr int side = 200;
  Reach cells{{}, 2, side * side, 72, true};
  for (int cell = 0; cell < side * side; ++cell) {
    if (cell % side + 1 < side) cells.targets.insert(cells.targets.end(), {cell, cell + 1});
    if (cell + side < side * side) cells.targets.insert(cells.targets.end(), {cell, cell + side});
  }
  const ThreadBlocks plan =
      plan_thread_blocks({static_cast<std::int32_t>(cells.targets.size() / 2), 256, 40000}, {&cells, 1});
  std::size_t staged = 0;
  for (std::size_t b = 0; b < plan.turn_counts.size(); ++b) staged += targets_in(plan.block(b), cells);
  // Strips would load each cell twice.
  EXPECT_LT(staged, 1.35 * side * side);
  EXPECT_LT(plan.members.size(), 1.05 * cells.targets.size() / 2);
}

}  // namespace
}  // namespace weft::tiling
