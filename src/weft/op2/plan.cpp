#include <weft/op2/plan.hpp>

#include <weft/tiling/colouring.hpp>

#include <algorithm>

namespace weft::op2 {
namespace {

// A way in which elements reach data that others may change too. Without a map, each reaches itself.
struct Conflict {
  const Map* map;
  std::int64_t first_target;  // Dats and matrices on one set share their targets' numbers
  bool operator==(const Conflict& other) const {
    return first_target == other.first_target && (map && other.map ? *map == *other.map : map == other.map);
  }
};

struct Conflicts {
  std::vector<Conflict> list;
  std::int64_t target_count = 0;
};

Conflicts conflicts_of(const Loop& loop) {
  Conflicts conflicts;
  std::vector<std::pair<Set, std::int64_t>> sets;
  for (const Arg& arg : loop.args) {
    const auto is_mapped_twin = [&](const Arg& other) { return other.storage == arg.storage && other.map; };
    if (arg.access == Access::read || std::ranges::none_of(loop.args, is_mapped_twin)) continue;
    const Set& set = arg.map ? arg.map->to() : loop.elements.set();
    auto known = std::ranges::find(sets, set, &std::pair<Set, std::int64_t>::first);
    if (known == sets.end()) {
      known = sets.insert(known, {set, conflicts.target_count});
      conflicts.target_count += set.size_with_ghosts();
    }
    const Conflict conflict{arg.map ? &*arg.map : nullptr, known->second};
    if (std::ranges::count(conflicts.list, conflict) == 0) conflicts.list.push_back(conflict);
  }
  return conflicts;
}

Plan make_plan(const Subset& elements, const Conflicts& conflicts, Range range, std::int32_t block_size) {
  std::vector<Range> blocks;
  for (std::int32_t begin = range.begin; begin < range.end; begin = blocks.back().end) {
    blocks.push_back({begin, begin + std::min(block_size, range.end - begin)});
  }
  const auto targets_of = [&](int block, std::vector<std::int64_t>& targets) {
    for (const auto& [map, first_target] : conflicts.list) {
      for (std::int32_t position = blocks[block].begin; position < blocks[block].end; ++position) {
        const std::int32_t element = elements[position];
        for (const std::int32_t target : map ? map->row(element) : std::span(&element, 1)) {
          targets.push_back(first_target + target);
        }
      }
    }
  };
  const std::vector<int> colours =
      tiling::colour_blocks(static_cast<int>(blocks.size()), conflicts.target_count, targets_of);
  std::vector<int> order(blocks.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](int block) { return colours[block]; });
  Plan plan{.predecessors = tiling::predecessors(order, conflicts.target_count, targets_of)};
  for (const int block : order) plan.blocks.push_back(blocks[block]);
  return plan;
}

}  // namespace

struct Plans {
  struct Entry {
    std::vector<std::int64_t> key;
    std::vector<std::weak_ptr<const void>> maps;  // while these live, their addresses in the key are theirs
    std::shared_ptr<const Plan> plan;
  };
  std::vector<Entry> entries;
};

std::shared_ptr<const Plan> plan_for(const Loop& loop, Range range, std::int32_t block_size) {
  const Conflicts conflicts = conflicts_of(loop);
  Plans::Entry wanted{.key = {range.begin, range.end, block_size}};
  for (const Conflict& conflict : conflicts.list) {
    if (conflict.map) wanted.maps.push_back(conflict.map->identity());
    wanted.key.push_back(conflict.map ? reinterpret_cast<std::intptr_t>(wanted.maps.back().lock().get()) : 0);
  }

  std::shared_ptr<Plans>& plans = loop.elements.plans();
  if (!plans) plans = std::make_shared<Plans>();
  std::erase_if(plans->entries, [](const Plans::Entry& entry) {
    return std::ranges::any_of(entry.maps, [](const auto& map) { return map.expired(); });
  });
  const auto known = std::ranges::find(plans->entries, wanted.key, &Plans::Entry::key);
  if (known != plans->entries.end()) return known->plan;
  wanted.plan = std::make_shared<const Plan>(make_plan(loop.elements, conflicts, range, block_size));
  return plans->entries.emplace_back(std::move(wanted)).plan;
}

}  // namespace weft::op2
