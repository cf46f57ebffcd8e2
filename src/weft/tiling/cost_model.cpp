#include <weft/tiling/cost_model.hpp>

#include <algorithm>
#include <cmath>

namespace weft::tiling {
namespace {

constexpr double near_cache_bytes = 512e3;
constexpr double cache_bytes_per_thread = 4e6;
constexpr double shared_cache_bytes = 16e6;
constexpr std::int64_t max_targets_per_block = 32;
constexpr double bytes_per_second = 30e9;
constexpr double piece_seconds = 30e-9;
// A run of blocks that does not follow the last one waits for memory until the prefetcher has caught up.
constexpr double jump_seconds = 30e-9;

double block_bytes(const ChainPattern& chain, int array) {
  return chain.set_of(array).blocking.grain * chain.arrays[array].element_bytes;
}

// The distinct bytes of each array that some loops reach, and of those the ones that they change.
std::pair<double, double> footprint(const ChainPattern& chain, std::span<const LoopPattern> loops) {
  std::vector<double> reached(chain.arrays.size()), changed(chain.arrays.size());
  for (const LoopPattern& loop : loops) {
    for (const Touch& touch : loop.touches) {
      const double visits = touch.map != nullptr ? touch.map->values.size() : loop.blocks();
      const double bytes =
          std::min<double>(visits, chain.set_of(touch.array).blocking.blocks()) * block_bytes(chain, touch.array);
      reached[touch.array] = std::max(reached[touch.array], bytes);
      if (touch.writes) changed[touch.array] = std::max(changed[touch.array], bytes);
    }
  }
  return {std::reduce(reached.begin(), reached.end()), std::reduce(changed.begin(), changed.end())};
}

double total_bytes(const ChainPattern& chain) { return footprint(chain, chain.loops).first; }

// Arithmetic hides a part of the wait for memory.
double overlapped(double computing, double moving) { return std::hypot(computing, moving); }

// A block stays until the cache has taken in its own size of other data.
class CacheModel {
 public:
  CacheModel(const ChainPattern& chain, int lanes)
      : chain_(chain), capacity_(lanes * cache_bytes_per_thread), blocks_(chain.per_block(Block(), false)) {}

  double seconds(const Piece& piece) {
    const LoopPattern& loop = chain_.loops[piece.loop];
    double moved = 0;
    int jumps = 0;
    for (const Touch& touch : loop.touches) {
      const double bytes = block_bytes(chain_, touch.array), before = taken_in_;
      const auto use = [&](std::int32_t target) {
        Block& block = blocks_[touch.array][target];
        if (taken_in_ - block.arrival > capacity_) {
          block = {taken_in_ += bytes, false};
          moved += bytes;
        }
        if (touch.writes && !block.is_dirty) moved += bytes;
        block.is_dirty = block.is_dirty || touch.writes;
      };
      loop.for_each_target(touch, piece.range, use);
      jumps += taken_in_ > before ? 1 : 0;
    }
    return piece_seconds + jumps * jump_seconds +
           overlapped((piece.range.end - piece.range.begin) * loop.element_seconds, moved / bytes_per_second);
  }

 private:
  struct Block {
    double arrival = -HUGE_VAL;
    bool is_dirty = false;
  };
  const ChainPattern& chain_;
  double capacity_, taken_in_ = 0;
  std::vector<std::vector<Block>> blocks_;
};

}  // namespace

bool is_worth_inspecting(const ChainPattern& chain) {
  const LoopPattern& seed = chain.loops[seed_loop(chain)];
  const auto is_scattered = [&](const Touch& touch) {
    return touch.map != nullptr && std::ssize(touch.map->values) > max_targets_per_block * seed.blocks();
  };
  return total_bytes(chain) > shared_cache_bytes && std::ranges::none_of(seed.touches, is_scattered);
}

std::int32_t fitting_tile_size(const ChainPattern& chain) {
  const double share = std::min(1.0, near_cache_bytes / total_bytes(chain));
  return std::max(1, static_cast<std::int32_t>(share * chain.loops[seed_loop(chain)].size));
}

double untiled_seconds(const ChainPattern& chain, int lanes) {
  double seconds = 0;
  for (const LoopPattern& loop : chain.loops) {
    const auto [reached, changed] = footprint(chain, {&loop, 1});
    seconds += overlapped(loop.size * loop.element_seconds, (reached + changed) / bytes_per_second);
  }
  return seconds / lanes;
}

double tiled_seconds(const ChainPattern& chain, const Schedule& schedule) {
  CacheModel cache(chain, schedule.lane_count);
  std::vector<double> ends(schedule.tiles.size()), lane_clocks(schedule.lane_count);
  for (std::size_t tile = 0; tile < ends.size(); ++tile) {
    double& clock = lane_clocks[schedule.lanes[tile]];
    for (const int earlier : schedule.predecessors[tile]) clock = std::max(clock, ends[earlier]);
    for (const Piece& piece : schedule.tiles[tile]) clock += cache.seconds(piece);
    ends[tile] = clock;
  }
  double seconds = std::ranges::max(lane_clocks);
  for (int loop = 0; loop < std::ssize(schedule.late); ++loop) {
    for (const Range range : schedule.late[loop]) seconds += cache.seconds({loop, range}) / schedule.lane_count;
  }
  return seconds;
}

}  // namespace weft::tiling
