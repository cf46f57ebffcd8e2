#include <weft/tiling/schedule.hpp>

#include <weft/tiling/partition.hpp>
#include <weft/tiling/projection.hpp>

#include <algorithm>

namespace weft::tiling {
namespace {

std::vector<Touch> mapped_touches(const LoopPattern& loop) {
  std::vector<Touch> touches = loop.touches;
  std::erase_if(touches, [&](const Touch& touch) { return touch.map == loop.subset; });
  return touches;
}

// As many for each lane, and of nearly equal sizes.
int tile_count(const LoopPattern& loop, std::int64_t blocks, const TileShape& shape) {
  const std::int64_t per_round = std::int64_t{shape.lanes} * std::max(1, shape.size / loop.grain);
  return static_cast<int>(std::clamp<std::int64_t>((blocks + per_round - 1) / per_round * shape.lanes, 1,
                                                   std::max<std::int64_t>(1, blocks)));
}

AdjacencyList<std::int32_t> chunks(std::vector<std::int32_t> blocks, int count) {
  AdjacencyList<std::int32_t> groups{std::move(blocks)};
  for (int chunk = 1; chunk <= count; ++chunk) groups.offsets.push_back(std::ssize(groups.values) * chunk / count);
  return groups;
}

// Blocks that reach the same block are joined in a row, which keeps the graph small round a hub.
AdjacencyList<std::int32_t> graph_parts(const ChainPattern& chain, const LoopPattern& loop, int count) {
  const std::int32_t blocks = loop.blocks();
  const auto graph = bucket<std::int32_t>(blocks, [&](auto add) {
    for (const Touch& touch : mapped_touches(loop)) {
      std::vector<std::int32_t> previous(chain.set_of(touch.array).blocking.blocks(), -1);
      for (std::int32_t block = 0; block < blocks; ++block) {
        touch.for_each_target(block, [&](std::int32_t target) {
          if (previous[target] >= 0) add(block, previous[target]), add(previous[target], block);
          previous[target] = block;
        });
      }
    }
  });
  const std::vector<int> parts = partition_graph(simple_graph(graph), count);
  return bucket<std::int32_t>(count, [&](auto add) {
    for (std::int32_t block = 0; block < blocks; ++block) add(parts[block], block);
  });
}

// Calls `visit(value, positions)` for each run of consecutive blocks that have one value other than -1.
template <class Visit>
void for_each_run(const std::vector<int>& values, int grain, std::int32_t size, const Visit& visit) {
  for (std::int64_t first = 0, last = 0; first < std::ssize(values); first = last) {
    while (last < std::ssize(values) && values[last] == values[first]) ++last;
    const Range range{static_cast<std::int32_t>(first * grain),
                      static_cast<std::int32_t>(std::min<std::int64_t>(last * grain, size))};
    if (values[first] >= 0) visit(values[first], range);
  }
}

Schedule make_schedule(const ChainPattern& chain, const std::vector<std::vector<int>>& tiles, const Seeds& seeds,
                       int lanes) {
  const std::size_t count = seeds.lanes.size();
  Schedule schedule{.lanes = seeds.lanes, .lane_count = lanes};
  schedule.tiles = bucket<Piece>(count + 1, [&](auto add) {
    for (int loop = 0; loop < std::ssize(tiles); ++loop) {
      for_each_run(tiles[loop], chain.loops[loop].grain, chain.loops[loop].size,
                   [&](int tile, Range range) { add(tile, {loop, range}); });
    }
  });
  schedule.late.resize(tiles.size());
  for (const auto& [loop, range] : schedule.tiles[count]) schedule.late[loop].push_back(range);
  schedule.tiles.offsets.pop_back();
  schedule.tiles.values.resize(schedule.tiles.offsets.back());
  repair_colours(chain, schedule);
  return schedule;
}

}  // namespace

int seed_loop(const ChainPattern& chain) {
  const auto weight = [](const LoopPattern& loop) {
    return loop.size * loop.element_seconds * (mapped_touches(loop).empty() ? 1 : 8);
  };
  return static_cast<int>(std::ranges::max_element(chain.loops, {}, weight) - chain.loops.begin());
}

Schedule tile_chain(const ChainPattern& chain, const TileShape& shape) {
  const int seed = seed_loop(chain);
  const LoopPattern& loop = chain.loops[seed];
  std::vector<std::int32_t> blocks(loop.blocks());
  std::iota(blocks.begin(), blocks.end(), 0);
  const int count = tile_count(loop, std::ssize(blocks), shape);
  const auto groups = shape.seeding == Seeding::metis ? graph_parts(chain, loop, count) : chunks(blocks, count);
  const Seeds seeds = colour_seeds(chain, mapped_touches(loop), groups, shape.lanes);
  return make_schedule(chain, project(chain, seed, seeds), seeds, shape.lanes);
}

Schedule split_loop(const ChainPattern& chain, std::span<const Range> ranges, const TileShape& shape) {
  const LoopPattern& loop = chain.loops.front();
  std::vector<std::int32_t> blocks;
  for (const auto [begin, end] : ranges) {
    for (std::int64_t position = begin; position < end; position += loop.grain) blocks.push_back(position / loop.grain);
  }
  std::vector<Touch> changes = loop.touches;
  std::erase_if(changes, [](const Touch& touch) { return !touch.writes; });
  const int count = tile_count(loop, std::ssize(blocks), shape);
  const Seeds seeds = colour_seeds(chain, changes, chunks(std::move(blocks), count), shape.lanes);

  std::vector<std::vector<int>> tiles{std::vector(loop.blocks(), -1)};
  for (int tile = 0; tile < count; ++tile) {
    for (const std::int32_t block : seeds.blocks[tile]) tiles[0][block] = tile;
  }
  return make_schedule(chain, tiles, seeds, shape.lanes);
}

}  // namespace weft::tiling
