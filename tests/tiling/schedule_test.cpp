#include <gtest/gtest.h>
#include <weft/tiling/block_map.hpp>
#include <weft/tiling/schedule.hpp>

#include <map>
#include <random>
#include <set>

namespace weft::tiling {
namespace {

// Loops over one set that reach two arrays through one map, in blocks of 4.
struct Problem {
  static constexpr int size = 403, grain = 4;

  explicit Problem(std::vector<std::int32_t> given) : targets(std::move(given)) {}

  void add_loop(int read_array, bool reads_through_map, bool writes_through_map) {
    loops.push_back({.size = size,
                     .grain = grain,
                     .set = 0,
                     .subset = nullptr,
                     .touches = {{read_array, reads_through_map ? &map : nullptr, false},
                                 {1 - read_array, writes_through_map ? &map : nullptr, true}},
                     .element_seconds = 1});
  }
  ChainPattern chain() const { return {sets, arrays, loops}; }

  std::vector<std::int32_t> targets;
  std::vector<SetPattern> sets{{{size, 0, grain}}};
  std::vector<ArrayPattern> arrays{{0, 8}, {0, 8}};
  BlockMap map = make_block_map(sets[0].blocking, sets[0].blocking, [&](Range range, const auto& visit) {
    visit(std::span(targets).subspan(range.begin, range.end - range.begin));
  });
  std::vector<LoopPattern> loops;
};

// Threads obey predecessors and lanes, not colours, so those alone must order every pair of tiles that conflict.
void expect_waits_cover_conflicts(const Problem& problem, const Schedule& schedule) {
  std::vector<std::set<int>> waits_for(schedule.tiles.size());
  std::map<std::pair<int, int>, std::vector<std::pair<int, bool>>> users;
  std::vector<int> visits(problem.loops.size() * Problem::size);
  for (int tile = 0; tile < std::ssize(schedule.tiles); ++tile) {
    for (const int earlier : schedule.predecessors[tile]) {
      ASSERT_LT(earlier, tile);
      waits_for[tile].insert(earlier);
      waits_for[tile].insert(waits_for[earlier].begin(), waits_for[earlier].end());
    }
    for (const auto& [loop, range] : schedule.tiles[tile]) {
      for (int element = range.begin; element < range.end; ++element) {
        ++visits[loop * Problem::size + element];
        for (const Touch& touch : problem.loops[loop].touches) {
          auto& list = users[{touch.array, touch.map != nullptr ? problem.targets[element] : element}];
          for (const auto& [other, writes] : list)
            ASSERT_TRUE(other == tile || !(writes || touch.writes) || waits_for[tile].contains(other));
          list.emplace_back(tile, touch.writes);
        }
      }
    }
  }
  EXPECT_EQ(visits, std::vector(visits.size(), 1));
}

TEST(Schedules, VisitEachElementOnceAndOrderEveryConflict) {
  std::mt19937 random(4);
  for (int trial = 0; trial < 40; ++trial) {
    std::vector<std::int32_t> targets(Problem::size);
    for (int k = 0; k < Problem::size; ++k)
      targets[k] = trial % 7 == 0 ? 0 : (k + random() % (1 + trial * trial)) % Problem::size;
    Problem problem(targets);
    const TileShape shape{4 << trial % 4, 1 + trial % 5, trial % 3 == 0 ? Seeding::metis : Seeding::chunks};
    problem.add_loop(0, true, true);
    expect_waits_cover_conflicts(problem,
                                 split_loop(problem.chain(), std::vector<Range>{{0, 40}, {40, Problem::size}}, shape));
    for (int k = 0; k < 4; ++k) problem.add_loop(static_cast<int>(random() % 2), random() % 2 == 0, random() % 2 == 0);
    expect_waits_cover_conflicts(problem, tile_chain(problem.chain(), shape));
  }
}

// As when a mesh lists all its horizontal edges and then all its vertical ones.
TEST(Schedules, LanesThatSweepTheSameDataStillRunAtOnce) {
  std::vector<std::int32_t> targets(Problem::size);
  for (int k = 0; k < Problem::size; ++k) targets[k] = k % 202;
  Problem problem(targets);
  problem.add_loop(0, false, true);
  const Schedule schedule = split_loop(problem.chain(), std::vector<Range>{{0, Problem::size}}, {8, 2});
  EXPECT_LT(std::ranges::max(schedule.colours), 0.6 * schedule.tiles.size());
}

}  // namespace
}  // namespace weft::tiling
