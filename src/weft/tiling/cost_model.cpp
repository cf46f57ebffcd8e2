#include <weft/tiling/cost_model.hpp>

#include <algorithm>
#include <cmath>

namespace weft::tiling {
namespace {

constexpr double near_cache_bytes = 512e3;
constexpr double cache_bytes_per_thread = 4e6;
constexpr double shared_cache_bytes = 16e6;
constexpr double bytes_per_second = 30e9;
constexpr double piece_seconds = 30e-9;
// A run of blocks that does not follow the last one waits for memory until the prefetcher has caught up.
constexpr double jump_seconds = 30e-9;

double block_bytes(const ChainPattern& chain, int array) {
  return chain.set_of(array).blocking.grain * chain.arrays[array].element_bytes;
}

double total_bytes(const ChainPattern& chain) {
  std::vector<double> bytes(chain.arrays.size());
  for (const LoopPattern& loop : chain.loops) {
    for (const Touch& touch : loop.touches) {
      const double reached = touch.map != nullptr ? touch.map->values.size() : loop.blocks();
      const double blocks = std::min<double>(reached, chain.set_of(touch.array).blocking.blocks());
      bytes[touch.array] = std::max(bytes[touch.array], blocks * block_bytes(chain, touch.array));
    }
  }
  return std::reduce(bytes.begin(), bytes.end());
}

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

bool outgrows_cache(const ChainPattern& chain) { return total_bytes(chain) > shared_cache_bytes; }

std::int32_t fitting_tile_size(const ChainPattern& chain) {
  const double share = std::min(1.0, near_cache_bytes / total_bytes(chain));
  return std::max(1, static_cast<std::int32_t>(share * chain.loops[seed_loop(chain)].size));
}

double untiled_seconds(const ChainPattern& chain, int lanes) {
  CacheModel cache(chain, lanes);
  double seconds = 0;
  for (int loop = 0; loop < std::ssize(chain.loops); ++loop) {
    if (chain.loops[loop].size > 0) seconds += cache.seconds({loop, {0, chain.loops[loop].size}});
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
