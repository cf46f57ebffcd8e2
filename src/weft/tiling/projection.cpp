#include <weft/tiling/projection.hpp>

#include <algorithm>

namespace weft::tiling {
namespace {

constexpr int no_tile = -1;

// Where each block of each loop would go if nothing depended on anything: to the seed that is nearest in the mesh.
class Homes {
 public:
  Homes(const ChainPattern& chain, int seed, const Seeds& seeds)
      : chain_(chain), of_loops_(chain.loops.size()), of_sets_(chain.sets.size()) {
    const int tiles = static_cast<int>(seeds.lanes.size());
    of_loops_[seed].resize(chain.loops[seed].blocks());
    for (int tile = 0; tile < tiles; ++tile) {
      for (const std::int32_t block : seeds.blocks[tile]) of_loops_[seed][block] = tile;
    }
    spread(seed);
    std::vector<int> waiting(chain.loops.size());
    std::iota(waiting.begin(), waiting.end(), 0);
    std::erase(waiting, seed);
    while (!waiting.empty()) {
      if (std::erase_if(waiting, [&](int loop) { return place_by_neighbours(loop); }) > 0) continue;
      std::vector<int>& unconnected = of_loops_[waiting.front()];
      unconnected.resize(chain.loops[waiting.front()].blocks());
      for (std::size_t block = 0; block < unconnected.size(); ++block) {
        unconnected[block] = static_cast<int>(block * tiles / unconnected.size());
      }
      spread(waiting.front());
      waiting.erase(waiting.begin());
    }
  }

  std::vector<std::vector<int>> take() && { return std::move(of_loops_); }

 private:
  // A set that has no homes yet takes those of the first tiles that reach it.
  void spread(int loop) {
    for (const Touch& touch : chain_.loops[loop].touches) {
      std::vector<int>& homes = of_sets_[chain_.arrays[touch.array].set];
      if (!homes.empty()) continue;
      homes.resize(chain_.set_of(touch.array).blocking.blocks(), no_tile);
      for (std::int32_t block = 0; const int tile : of_loops_[loop]) {
        touch.for_each_target(block++, [&](std::int32_t target) {
          if (homes[target] == no_tile || tile < homes[target]) homes[target] = tile;
        });
      }
    }
  }

  bool place_by_neighbours(int loop) {
    const LoopPattern& pattern = chain_.loops[loop];
    Touch way{.map = pattern.subset};
    const std::vector<int>* known = &of_sets_[pattern.set];
    for (auto touch = pattern.touches.begin(); known->empty(); ++touch) {
      if (touch == pattern.touches.end()) return false;
      way = *touch;
      known = &of_sets_[chain_.arrays[way.array].set];
    }
    std::vector<int>& homes = of_loops_[loop];
    homes.resize(pattern.blocks(), no_tile);
    for (std::int32_t block = 0; block < std::ssize(homes); ++block) {
      way.for_each_target(block, [&](std::int32_t target) { homes[block] = std::max(homes[block], (*known)[target]); });
      if (homes[block] == no_tile) homes[block] = block > 0 ? homes[block - 1] : 0;
    }
    spread(loop);
    return true;
  }

  const ChainPattern& chain_;
  std::vector<std::vector<int>> of_loops_, of_sets_;
};

// The latest tiles that have written a block, that have used it in any way, and that have done other than add to it.
struct Latest {
  int writer = 0, user = 0, non_adder = 0;
};

}  // namespace

std::vector<std::vector<int>> project(const ChainPattern& chain, int seed, const Seeds& seeds) {
  const int late = static_cast<int>(seeds.lanes.size());
  std::vector<std::vector<int>> tiles = Homes(chain, seed, seeds).take();
  std::vector<std::vector<Latest>> latest = chain.per_block(Latest(), false);
  std::vector<bool> is_changed(latest.size());
  for (int array = 0; array < std::ssize(latest); ++array) {
    if (latest[array].empty()) continue;
    std::fill(latest[array].begin() + chain.set_of(array).blocking.owned_blocks(), latest[array].end(),
              Latest{late, late, late});
  }
  for (const LoopPattern& loop : chain.loops) {
    for (const Touch& touch : loop.touches) is_changed[touch.array] = is_changed[touch.array] || touch.writes;
  }
  // An exchange is one more user of the mirrors, which comes after all tiles.
  const auto exchange = [&](const std::vector<int>& arrays, bool writes) {
    for (const int array : arrays) {
      if (latest[array].empty()) continue;
      for (const std::int32_t mirror : chain.set_of(array).mirrors) {
        Latest& known = latest[array][mirror / chain.set_of(array).blocking.grain];
        known = {writes ? late : known.writer, late, late};
      }
    }
  };

  for (std::size_t k = 0; k < chain.loops.size(); ++k) {
    const LoopPattern& loop = chain.loops[k];
    exchange(loop.sent_before, false);
    for (const Touch& touch : loop.touches) {
      if (!is_changed[touch.array] && (touch.map == nullptr || chain.set_of(touch.array).blocking.ghosts == 0))
        continue;
      const Latest* known = latest[touch.array].data();
      const auto bound = touch.only_adds ? &Latest::non_adder : touch.writes ? &Latest::user : &Latest::writer;
      for (std::int32_t block = 0; int& tile : tiles[k]) {
        touch.for_each_target(block++, [&](std::int32_t target) { tile = std::max(tile, known[target].*bound); });
      }
    }
    for (const Touch& touch : loop.touches) {
      if (!is_changed[touch.array]) continue;
      Latest* known = latest[touch.array].data();
      for (std::int32_t block = 0; const int tile : tiles[k]) {
        touch.for_each_target(block++, [&](std::int32_t target) {
          known[target].user = std::max(known[target].user, tile);
          if (!touch.only_adds) known[target].non_adder = std::max(known[target].non_adder, tile);
          if (touch.writes) known[target].writer = std::max(known[target].writer, tile);
        });
      }
    }
    exchange(loop.received_after, true);
  }
  return tiles;
}

}  // namespace weft::tiling
