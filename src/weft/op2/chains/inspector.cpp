#include <weft/op2/chains/inspector.hpp>

#include <weft/base/recent_cache.hpp>
#include <weft/base/threads.hpp>
#include <weft/op2/chains/patterns.hpp>
#include <weft/tiling/cost_model.hpp>

#include <array>
#include <cmath>
#include <deque>

namespace weft::op2 {
namespace {

using tiling::Range;
using tiling::Schedule;
using SharedSchedule = std::shared_ptr<const Schedule>;

// Waking a thread costs about as much as this work, and a lane needs many tiles for its waits to be short.
constexpr double min_lane_seconds = 8e-6;
constexpr int tiles_per_lane = 48;
constexpr double max_serial_share = 0.85;

// The model's error must not turn a gain into a loss.
constexpr double max_tiled_share = 0.9;
// Most short periods divide these, so that the parts of a long chain are alike and share one inspection.
constexpr std::array<std::size_t, 3> chain_lengths{6, 12, 24};

SharedSchedule in_order(std::span<const Range> ranges) {
  const auto schedule = std::make_shared<Schedule>();
  for (const Range range : ranges) schedule->tiles.values.push_back({0, range});
  return schedule;
}

// How many of the loop's first elements reach no ghost.
std::int32_t core_size(const Loop& loop) {
  std::int32_t limit = loop.elements.set().size();
  for (const Arg& arg : loop.args) {
    if (arg.storage && arg.map) limit = std::min(limit, arg.map->core_size());
  }
  const std::vector<std::int32_t>* list = loop.elements.elements();
  if (list == nullptr) return limit;
  const int length = loop.elements.run_length();
  return static_cast<std::int32_t>(std::ranges::lower_bound(*list, limit - (length - 1)) - list->begin()) * length;
}

// The end of the loops from `first` on that do not read a Global into which one of them reduces.
std::size_t next_barrier(std::span<const Call> loops, std::size_t first) {
  std::vector<const void*> reduced;
  for (std::size_t k = first; k < loops.size(); ++k) {
    for (const Arg& arg : loops[k].loop.args) {
      if (!arg.is_global()) continue;
      if (arg.changes()) reduced.push_back(arg.identity());
      if (!arg.changes() && std::ranges::count(reduced, arg.identity()) > 0) return k;
    }
  }
  return loops.size();
}

class Inspector {
 public:
  Inspector(std::span<const Call> loops, std::span<const Exchange> exchanges, DataNumbers& numbers,
            const Scheduling& setting)
      : loops_(loops), exchanges_(exchanges), numbers_(numbers), setting_(setting), grains_(loops, setting.tile_size) {
    result_.phases.resize(loops.size());
  }

  Inspection run() && {
    for (std::size_t first = 0; first < loops_.size();) {
      const std::size_t end = next_barrier(loops_, first);
      const std::size_t length = chain_length(first, end - first);
      while (first < end) {
        const std::size_t count = std::min(length, end - first);
        if (count == 1 || !tile(first, count)) {
          for (std::size_t k = first; k < first + count; ++k) split(k);
        }
        first += count;
      }
    }
    return std::move(result_);
  }

 private:
  tiling::ChainPattern pattern(std::size_t first, std::size_t count) {
    if (!patterns_) patterns_.emplace(loops_, exchanges_, grains_, numbers_);
    return patterns_->of(first, count);
  }

  struct Trial {
    tiling::ChainPattern chain;
    SharedSchedule schedule;
    double share;  // of the time without tiles
  };

  const Trial& trial(std::size_t first, std::size_t count) {
    const tiling::ChainPattern chain = pattern(first, count);
    const auto is_alike = [&](const Trial& known) { return std::ranges::equal(known.chain.loops, chain.loops); };
    if (const auto known = std::ranges::find_if(trials_, is_alike); known != trials_.end()) return *known;
    const std::int32_t size = setting_.tile_size > 0 ? setting_.tile_size : fitting_tile_size(chain);
    Schedule schedule = tile_chain(chain, {size, threading().threads, setting_.seeding});
    const double share = tiled_seconds(chain, schedule) / untiled_seconds(chain, schedule.lane_count);
    return trials_.emplace_back(Trial{chain, std::make_shared<const Schedule>(std::move(schedule)), share});
  }

  // Longer chains use their data more often, until their tiles have spread so far that the data leave the cache.
  std::size_t chain_length(std::size_t first, std::size_t count) {
    if (setting_.tiling == Tiling::off || count == 1) return 1;
    if (setting_.chain_length > 0) return setting_.chain_length;
    if (!setting_.demands_tiles() && !is_worth_inspecting(pattern(first, count))) return 1;
    std::size_t best = 1;
    double best_share = HUGE_VAL;
    for (const std::size_t wanted : chain_lengths) {
      const std::size_t length = std::min(wanted, count);
      const double share = trial(first, length).share;
      if (best > 1 && !(share < 0.97 * best_share)) break;
      best = length;
      best_share = share;
    }
    return setting_.demands_tiles() || best_share < max_tiled_share ? best : 1;
  }

  bool tile(std::size_t first, std::size_t count) {
    const Trial& tried = trial(first, count);
    if (!setting_.demands_tiles() && !(tried.share < max_tiled_share)) return false;
    for (std::size_t k = 0; k < count; ++k)
      result_.phases[first + k].border = share(first + k, tried.schedule->late[k], grains_);
    result_.phases[first].before = tried.schedule;
    result_.tiled.push_back({first, count});
    return true;
  }

  // Half of the core hides the ghosts' way in, and the other half their way out.
  void split(std::size_t loop) {
    const std::int32_t size = loops_[loop].loop.elements.size();
    const Exchange& exchange = exchanges_[loop];
    const bool receives = !exchange.updates.empty(), returns = !exchange.returns.empty();
    const Grains grains(loops_.subspan(loop, 1), tile_size(size));
    const int grain = grains.for_size(size);
    const auto aligned = [&](std::int32_t position) { return position == size ? size : position / grain * grain; };
    const std::int32_t core = receives || returns ? aligned(core_size(loops_[loop].loop)) : size;
    const std::int32_t pause = !returns ? core : !receives ? 0 : aligned(core / 2);
    const auto part = [&](std::int32_t begin, std::int32_t end) {
      const Range range{begin, end};
      return share(loop, {&range, 1}, grains);
    };
    result_.phases[loop] = {part(0, pause), part(core, size), part(pause, core)};
  }

  static std::int32_t tile_size(std::int32_t elements) {
    const auto [threads, block_size] = threading();
    return block_size > 0 ? block_size : std::max(16, elements / (tiles_per_lane * threads));
  }

  // Some ranges of one loop, on as many threads as they are worth.
  SharedSchedule share(std::size_t loop, std::span<const Range> ranges, Grains grains) {
    std::int32_t elements = 0;
    for (const auto [begin, end] : ranges) elements += end - begin;
    if (elements == 0) return nullptr;
    const auto [threads, block_size] = threading();
    const double worth =
        block_size > 0 ? 1.0 * elements / block_size : elements * loops_[loop].element_seconds() / min_lane_seconds;
    const int lanes = static_cast<int>(std::min<double>(threads, worth));
    if (lanes <= 1) return in_order(ranges);

    // All loops that change data through the same maps share it.
    static RecentCache<SharedSchedule> known(64);
    const std::vector<Arg>& args = loops_[loop].loop.args;
    const tiling::TileShape shape{tile_size(elements), lanes};
    std::string key = key_of(loops_[loop].loop.elements.serial(), grains.for_size(loops_[loop].loop.elements.size()),
                             shape.size, lanes, ranges.size());
    for (const auto [begin, end] : ranges) append_bytes(key, begin, end);
    for (const Arg& arg : args) {
      if (!arg.changes() || arg.is_global()) continue;
      append_bytes(key, arg.map ? arg.map->serial() : 0,
                   std::ranges::find(args, arg.identity(), &Arg::identity) - args.begin());
    }
    return known.get(key, [&] {
      const Patterns alone(loops_.subspan(loop, 1), exchanges_.subspan(loop, 1), grains, numbers_);
      const auto schedule = std::make_shared<const Schedule>(split_loop(alone.of(0, 1), ranges, shape));
      // Threads that would only take turns are slower than one.
      const bool is_serial = std::ranges::max(schedule->colours) > max_serial_share * schedule->tiles.size();
      return is_serial && threading().block_size == 0 ? in_order(ranges) : schedule;
    });
  }

  std::span<const Call> loops_;
  std::span<const Exchange> exchanges_;
  DataNumbers& numbers_;
  const Scheduling& setting_;
  Grains grains_;
  std::optional<Patterns> patterns_;
  std::deque<Trial> trials_;
  Inspection result_;
};

}  // namespace

Inspection inspect(std::span<const Call> loops, std::span<const Exchange> exchanges, DataNumbers& numbers,
                   const Scheduling& setting) {
  return Inspector(loops, exchanges, numbers, setting).run();
}

}  // namespace weft::op2
