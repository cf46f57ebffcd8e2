#include <weft/tiling/thread_blocks.hpp>

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

namespace weft::tiling {
namespace {

using Elements = std::vector<std::int32_t>;

// Rooms are compiled in. A loop this small gets room for the worst case, so that its code serves every mesh.
constexpr std::int32_t max_unmeasured_elements = 2048;
// The other blocks are cut short, since room for a few ragged ones would keep fewer blocks running.
constexpr double share_of_whole_blocks = 0.9;
// Another order has to save a fifth of the traffic, and makes that of direct data half as large again.
constexpr double worthwhile_traffic = 0.8, scattered_traffic = 1.5;
constexpr int colouring_rounds = 3;

// The next of 4, 6, 8, 12, 16 and so on, so that similar meshes share their code.
int rounded_room(int targets) {
  const int power = static_cast<int>(std::bit_ceil(static_cast<unsigned>(std::max(targets, 4))));
  return power > 4 && targets <= power / 4 * 3 ? power / 4 * 3 : power;
}

// Counts the different targets of one block after another.
class TargetCounter {
 public:
  explicit TargetCounter(const Reach& reach) : reach_(reach), latest_(reach.staged_bytes > 0 ? reach.set_size : 0) {}

  void start_block() {
    ++block_;
    count_ = 0;
  }
  int add(std::int32_t element) {
    if (reach_.staged_bytes == 0) return 0;
    for (const std::int32_t target : reach_.of(element)) count_ += std::exchange(latest_[target], block_) != block_;
    return count_;
  }

 private:
  const Reach& reach_;
  std::vector<std::int32_t> latest_;  // the block that last reached each target
  std::int32_t block_ = 1;
  int count_ = 0;
};

// Gives each item the lowest colour that no earlier one with a common target has, 64 colours at a time.
class GreedyColouring {
 public:
  explicit GreedyColouring(std::span<const Reach> reaches) : reaches_(reaches), taken_(reaches.size()) {
    for (std::size_t r = 0; r < reaches.size(); ++r) taken_[r].resize(reaches[r].conflicts ? reaches[r].set_size : 0);
  }

  // `elements_of(item)` may end in -1.
  template <class ElementsOf>
  std::vector<std::int32_t> operator()(std::size_t count, const ElementsOf& elements_of) {
    std::vector<std::int32_t> colours(count), left(count), later;
    std::iota(left.begin(), left.end(), 0);
    for (std::int32_t base = 0; !left.empty(); base += 64, left = std::exchange(later, {})) {
      for (const std::int32_t item : left) for_each_mask(elements_of(item), [](std::uint64_t& mask) { mask = 0; });
      for (const std::int32_t item : left) {
        std::uint64_t taken = 0;
        for_each_mask(elements_of(item), [&](std::uint64_t mask) { taken |= mask; });
        if (const int colour = std::countr_one(taken); colour < 64) {
          colours[item] = base + colour;
          for_each_mask(elements_of(item), [&](std::uint64_t& mask) { mask |= std::uint64_t{1} << colour; });
        } else {
          later.push_back(item);
        }
      }
    }
    return colours;
  }

 private:
  template <class Action>
  void for_each_mask(std::span<const std::int32_t> elements, const Action& action) {
    for (std::size_t r = 0; r < reaches_.size(); ++r) {
      for (std::size_t k = 0; reaches_[r].conflicts && k < elements.size() && elements[k] >= 0; ++k) {
        for (const std::int32_t target : reaches_[r].of(elements[k])) action(taken_[r][target]);
      }
    }
  }

  std::span<const Reach> reaches_;
  std::vector<std::vector<std::uint64_t>> taken_;  // the colours at each target
};

// An order in which each `size` elements form a patch, grown breadth first from the first that is left.
Elements grown_patches(std::int32_t count, int size, const Reach& reach) {
  const auto users = bucket<std::int32_t>(reach.set_size, [&](auto add) {
    for (std::int32_t element = 0; element < count; ++element) {
      for (const std::int32_t target : reach.of(element)) add(target, element);
    }
  });
  std::vector<std::int64_t> unvisited(users.offsets);  // all users before these are placed
  std::vector<bool> is_placed(count);
  Elements order;
  order.reserve(count);
  const auto place = [&](std::int32_t element) {
    if (!is_placed[element]) order.push_back(element);
    is_placed[element] = true;
  };
  for (std::int32_t seed = 0; std::ssize(order) < count;) {
    const std::size_t start = order.size(), end = std::min<std::size_t>(start + size, count);
    for (std::size_t next = start; order.size() < end; ++next) {
      while (next == order.size()) place(seed++);
      for (const std::int32_t target : reach.of(order[next])) {
        for (std::int64_t& k = unvisited[target]; k < users.offsets[target + 1] && order.size() < end; ++k)
          place(users.values[k]);
      }
    }
    std::sort(order.begin() + start, order.end());
  }
  return order;
}

// An order of the elements, and what it needs if each `size` of them form a block.
struct Candidate {
  Candidate(Elements elements, int size, const BlockRequest& request, std::span<const Reach> reaches)
      : order(std::move(elements)), shared_bytes((size + request.margin) * request.seat_bytes) {
    for (const Reach& reach : reaches) {
      int room = reach.staged_bytes > 0 ? size * reach.arity : 0;
      if (room > 0 && std::ssize(order) > max_unmeasured_elements) room = std::min(room, measured_room(size, reach));
      rooms.push_back(room);
      shared_bytes += std::int64_t{room + request.margin} * reach.staged_bytes;
    }
  }

  int measured_room(int size, const Reach& reach) {
    std::vector<int> counts((order.size() - 1) / size + 1);
    TargetCounter counter(reach);
    for (std::size_t k = 0; k < order.size(); ++k) {
      if (k % size == 0) counter.start_block();
      counts[k / size] = counter.add(order[k]);
    }
    // What is changed moves twice.
    traffic += std::accumulate(counts.begin(), counts.end(), 0.0) * reach.staged_bytes * (reach.conflicts ? 2 : 1);
    std::ranges::sort(counts);
    return rounded_room(std::max(counts[static_cast<std::size_t>(share_of_whole_blocks * counts.size())], reach.arity));
  }

  Elements order;
  std::vector<int> rooms;
  std::int64_t shared_bytes;
  double traffic = 0;  // in bytes, of the staged data
};

Candidate best_order(const BlockRequest& request, int size, std::span<const Reach> reaches) {
  Elements given(request.elements);
  std::iota(given.begin(), given.end(), 0);
  Candidate plain(std::move(given), size, request, reaches);
  const double direct = 1.0 * request.direct_bytes * request.elements;
  const double traffic_to_beat = worthwhile_traffic * (plain.traffic + direct) - scattered_traffic * direct;
  if (traffic_to_beat <= 0) return plain;
  const Reach& leading = *std::ranges::max_element(
      reaches, {}, [](const Reach& reach) { return std::pair(reach.conflicts, reach.staged_bytes * reach.arity); });
  Candidate grown(grown_patches(request.elements, size, leading), size, request, reaches);
  return std::move(grown.traffic < traffic_to_beat ? grown : plain);
}

// A block ends when it is full, or before its targets would outgrow their room.
Elements cut_into_blocks(const Candidate& candidate, int size, std::span<const Reach> reaches) {
  std::vector<TargetCounter> counters(reaches.begin(), reaches.end());
  const auto fits = [&](std::int32_t element) {
    bool all_fit = true;
    for (std::size_t r = 0; r < counters.size(); ++r) all_fit &= counters[r].add(element) <= candidate.rooms[r];
    return all_fit;
  };
  Elements members;
  members.reserve(candidate.order.size() + size);
  const auto pad = [&] { members.resize((members.size() + size - 1) / size * size, -1); };
  for (const std::int32_t element : candidate.order) {
    if (members.size() % size == 0 || !fits(element)) {
      pad();
      for (TargetCounter& counter : counters) counter.start_block();
      fits(element);
    }
    members.push_back(element);
  }
  pad();
  return members;
}

// Each colour is a launch, however few blocks it has. Colouring again class by class, from the last to the first, never
// needs more colours, and dissolves most small ones.
AdjacencyList<std::int32_t> blocks_by_colour(const ThreadBlocks& cut, GreedyColouring& colour) {
  AdjacencyList<std::int32_t> by_colour;
  Elements order(cut.members.size() / cut.block_size);
  std::iota(order.begin(), order.end(), 0);
  for (int round = 0; round < colouring_rounds && !order.empty(); ++round) {
    const Elements colours = colour(order.size(), [&](auto k) { return cut.block(order[k]); });
    by_colour = bucket<std::int32_t>(std::ranges::max(colours) + 1, [&](auto add) {
      for (std::size_t k = 0; k < order.size(); ++k) add(colours[k], order[k]);
    });
    if (by_colour.size() <= 2) break;
    order.assign(by_colour.values.rbegin(), by_colour.values.rend());
  }
  for (std::size_t c = 0; c < by_colour.size(); ++c)
    std::sort(by_colour.values.begin() + by_colour.offsets[c], by_colour.values.begin() + by_colour.offsets[c + 1]);
  return by_colour;
}

}  // namespace

ThreadBlocks plan_thread_blocks(const BlockRequest& request, std::span<const Reach> reaches) {
  int size = request.block_size;
  Candidate candidate = best_order(request, size, reaches);
  while (candidate.shared_bytes > request.shared_bytes && size > 1) candidate = best_order(request, size /= 2, reaches);
  const ThreadBlocks cut{size, candidate.rooms, cut_into_blocks(candidate, size, reaches)};

  GreedyColouring colour(reaches);
  const AdjacencyList<std::int32_t> by_colour = blocks_by_colour(cut, colour);

  ThreadBlocks plan{size, cut.rooms};
  plan.colour_starts.assign(by_colour.offsets.begin(), by_colour.offsets.end());
  plan.members.reserve(cut.members.size());
  plan.turns.reserve(cut.members.size());
  std::vector<int> seats(size);
  for (const std::int32_t b : by_colour.values) {
    const std::span<const std::int32_t> block = cut.block(b);
    const std::vector<std::int32_t> turns = colour(size, [&](auto seat) { return block.subspan(seat, 1); });
    plan.turn_counts.push_back(std::ranges::max(turns) + 1);
    // Where the order is free, the threads of a warp take the same few turns.
    std::iota(seats.begin(), seats.end(), 0);
    if (request.direct_bytes == 0)
      std::ranges::stable_sort(seats, {}, [&](int seat) { return block[seat] < 0 ? size : turns[seat]; });
    for (const int seat : seats) {
      plan.members.push_back(block[seat]);
      plan.turns.push_back(static_cast<std::uint16_t>(turns[seat]));
    }
  }
  return plan;
}

}  // namespace weft::tiling
