#include <weft/tiling/colouring.hpp>

#include <algorithm>
#include <utility>

namespace weft::tiling {
namespace {

constexpr int nobody = -1;

// Many short lists in one array. A list is known by its head, which is `nobody` while it is empty.
class Lists {
 public:
  void add(int& head, int value) {
    if (head != nobody && links_[head].value == value) return;
    links_.push_back({value, head});
    head = static_cast<int>(links_.size()) - 1;
  }

  // Latest first.
  template <class Visit>
  void visit(int head, std::size_t limit, const Visit& visit) const {
    for (; head != nobody && limit > 0; head = links_[head].next, --limit) visit(links_[head].value);
  }

 private:
  struct Link {
    int value, next;
  };
  std::vector<Link> links_;
};

}  // namespace

Seeds colour_seeds(const ChainPattern& chain, std::span<const Touch> touches, const AdjacencyList<std::int32_t>& groups,
                   int lanes) {
  constexpr std::size_t max_neighbours = 32;  // a hub would take quadratic time, and the repair finds what is missed
  const int count = static_cast<int>(groups.size());
  const auto lane_of = [&](std::int64_t group) { return static_cast<int>(group * lanes / count); };
  std::vector<int> colours(count), taken_for(count + 1, nobody);
  struct Users {
    int colours = nobody;  // the head of a list
    int latest_group = nobody;
  };
  std::vector<std::vector<Users>> users(chain.sets.size());
  std::vector<Users*> reached;
  Lists lists;
  for (int group = 0; group < count; ++group) {
    reached.clear();
    for (const Touch& touch : lanes > 1 ? touches : std::span<const Touch>()) {
      std::vector<Users>& of_set = users[chain.arrays[touch.array].set];
      of_set.resize(chain.set_of(touch.array).blocking.blocks());
      for (const std::int32_t block : groups[group]) {
        touch.for_each_target(block, [&](std::int32_t target) {
          if (std::exchange(of_set[target].latest_group, group) != group) reached.push_back(&of_set[target]);
        });
      }
    }
    for (const Users* known : reached)
      lists.visit(known->colours, max_neighbours, [&](int c) { taken_for[c] = group; });
    int& colour = colours[group] = group > 0 && lane_of(group - 1) == lane_of(group) ? colours[group - 1] + 1 : 0;
    while (taken_for[colour] == group) ++colour;
    for (Users* known : reached) lists.add(known->colours, colour);
  }

  const auto by_colour = bucket<int>(count, [&](auto add) {
    for (int group = 0; group < count; ++group) add(colours[group], group);
  });
  Seeds seeds;
  for (const int group : by_colour.values) {
    seeds.blocks.values.insert(seeds.blocks.values.end(), groups[group].begin(), groups[group].end());
    seeds.blocks.end_row();
    seeds.lanes.push_back(lane_of(group));
  }
  return seeds;
}

void repair_colours(const ChainPattern& chain, Schedule& schedule) {
  struct Users {
    int writer = nobody, readers = nobody;  // the latest, and a list of those since
  };
  // One lane runs its tiles in order anyway.
  auto users =
      schedule.lane_count > 1 ? chain.per_block(Users(), true) : std::vector<std::vector<Users>>(chain.arrays.size());
  std::vector<int> latest_follower(schedule.tiles.size(), nobody), next_colour(schedule.lane_count);
  Lists lists;
  for (int tile = 0; tile < std::ssize(schedule.tiles); ++tile) {
    int& colour = next_colour[schedule.lanes[tile]];
    const auto follow = [&](int earlier) {
      if (earlier == nobody || earlier == tile || std::exchange(latest_follower[earlier], tile) == tile) return;
      schedule.predecessors.values.push_back(earlier);
      colour = std::max(colour, schedule.colours[earlier] + 1);
    };
    const auto use = [&](Users& known, bool writes) {
      follow(known.writer);
      if (!writes) return lists.add(known.readers, tile);
      lists.visit(known.readers, schedule.tiles.size(), follow);
      known = {.writer = tile};
    };
    if (schedule.lane_count == 1) follow(tile - 1);
    for (const auto& [loop, range] : schedule.tiles[tile]) {
      for (const Touch& touch : chain.loops[loop].touches) {
        if (users[touch.array].empty()) continue;
        chain.loops[loop].for_each_target(touch, range,
                                          [&](std::int32_t target) { use(users[touch.array][target], touch.writes); });
      }
    }
    schedule.predecessors.end_row();
    schedule.colours.push_back(colour++);
  }
}

}  // namespace weft::tiling
