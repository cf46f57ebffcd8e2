#include <weft/op2/partition.hpp>

#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>
#include <weft/tiling/ordering.hpp>
#include <weft/tiling/partition.hpp>

#include <algorithm>
#include <limits>

// Rank 0 decides, on one graph whose vertices are the elements of all sets and whose edges are the entries of all maps.
namespace weft::op2 {
namespace {

using Rows = AdjacencyList<std::int32_t>;

// Row r goes to rank r. Other ranks than 0 give no rows.
template <class T>
std::vector<T> from_rank_zero(AdjacencyList<T> rows) {
  rows.offsets.resize(world().size() + 1, rows.offsets.back());
  return world().size() == 1 ? std::move(rows.values) : world().exchange(rows).values;
}

template <class T>
AdjacencyList<T> to_rank_zero(std::vector<T> values) {
  AdjacencyList<T> rows{std::move(values)};
  rows.offsets.resize(world().size() + 1, std::ssize(rows.values));
  return world().size() == 1 ? rows : world().exchange(rows);
}

// By global indices, on rank 0.
Rows whole_map(const Map& map) {
  std::vector<std::int32_t> targets(map.values().size());
  std::ranges::transform(map.values(), targets.begin(), [&](std::int32_t k) { return map.to().global_index(k); });
  std::vector<std::int32_t> lengths(map.from().size());
  for (std::int32_t element = 0; element < map.from().size(); ++element) lengths[element] = map.row(element).size();
  Rows rows{to_rank_zero(std::move(targets)).values};
  for (const std::int32_t length : to_rank_zero(std::move(lengths)).values)
    rows.offsets.push_back(rows.offsets.back() + length);
  return rows;
}

// What rank 0 works out for one set.
struct Placement {
  Rows members;                                   // the global indices of each rank's elements, in their new order
  std::vector<Owner> owners;                      // of each element
  std::vector<std::vector<std::int32_t>> ghosts;  // of each rank, by global index
};

struct WholeMap {
  std::size_t from, to;
  Rows rows;
};

std::vector<Placement> place_elements(const std::vector<Set>& sets, const std::vector<WholeMap>& maps) {
  std::vector<std::int64_t> firsts{0};
  for (const Set& set : sets) firsts.push_back(firsts.back() + set.global_size());
  const Rows graph = tiling::simple_graph(bucket<std::int32_t>(firsts.back(), [&](auto add) {
    for (const auto& [from, to, rows] : maps) {
      for (std::size_t element = 0; element < rows.size(); ++element) {
        for (const std::int32_t target : rows[element]) {
          add(firsts[from] + element, firsts[to] + target);
          add(firsts[to] + target, firsts[from] + element);
        }
      }
    }
  }));
  const std::vector<int> ranks = tiling::partition_graph(graph, world().size());
  const std::vector<std::int32_t> order = tiling::frontal_order(graph, ranks);

  std::vector<Placement> placements(sets.size());
  for (std::size_t s = 0; s < sets.size(); ++s) {
    auto& [members, owners, ghosts] = placements[s];
    members = bucket<std::int32_t>(world().size(), [&](auto add) {
      for (const std::int32_t vertex : order) {
        if (vertex >= firsts[s] && vertex < firsts[s + 1]) add(ranks[vertex], vertex - firsts[s]);
      }
    });
    owners.resize(sets[s].global_size());
    ghosts.resize(world().size());
    for (int rank = 0; rank < world().size(); ++rank) {
      for (std::int32_t index = 0; const std::int32_t element : members[rank]) owners[element] = {rank, index++};
    }
  }
  return placements;
}

// Each rank's rows of a map, by local indices. A target on another rank becomes a ghost.
std::pair<Rows, Rows> local_lengths_and_targets(const WholeMap& map, const Placement& from, Placement& to) {
  Rows lengths, targets;
  std::vector<std::int32_t> ghost_indices(to.owners.size(), -1);
  for (int rank = 0; rank < world().size(); ++rank) {
    std::vector<std::int32_t>& ghosts = to.ghosts[rank];
    const auto owned = static_cast<std::int32_t>(to.members[rank].size());
    for (std::int32_t index = owned; const std::int32_t ghost : ghosts) ghost_indices[ghost] = index++;
    for (const std::int32_t element : from.members[rank]) {
      lengths.values.push_back(map.rows[element].size());
      for (const std::int32_t target : map.rows[element]) {
        const Owner owner = to.owners[target];
        if (owner.rank != rank && ghost_indices[target] < 0) {
          ghost_indices[target] = owned + ghosts.size();
          ghosts.push_back(target);
        }
        targets.values.push_back(owner.rank == rank ? owner.index : ghost_indices[target]);
      }
    }
    for (const std::int32_t ghost : ghosts) ghost_indices[ghost] = -1;
    lengths.end_row();
    targets.end_row();
  }
  return {std::move(lengths), std::move(targets)};
}

Set placed_set(const Set& original, const Placement& placement) {
  AdjacencyList<Owner> ghosts;
  for (const std::vector<std::int32_t>& of_rank : placement.ghosts) {
    for (const std::int32_t ghost : of_rank) ghosts.values.push_back(placement.owners[ghost]);
    ghosts.end_row();
  }
  const auto size = static_cast<std::int32_t>(from_rank_zero(placement.members).size());
  return {size, from_rank_zero(std::move(ghosts)), original.name()};
}

// The original elements on one side, and their counterparts on the other.
Halo route_between(const Set& original, const Placement& placement) {
  const std::vector<std::int64_t> firsts = world().all_gather(original.first_global_index());
  const std::vector<std::int32_t> members = from_rank_zero(placement.members);
  const auto holder = [&](std::int64_t global) {
    return std::ranges::upper_bound(firsts, global) - firsts.begin() - 1;
  };
  const Rows placed = bucket<std::int32_t>(world().size(), [&](auto add) {
    for (std::int32_t index = 0; index < std::ssize(members); ++index) add(holder(members[index]), index);
  });
  Rows wanted = placed;
  for (std::int32_t& element : wanted.values) element = members[element] - firsts[holder(members[element])];
  return {.ghosts = Halo::Side(placed), .mirrors = Halo::Side(world().exchange(wanted))};
}

template <class Thing>
std::size_t position_in(const std::vector<Thing>& known, const Thing& thing, const char* fault) {
  const auto found = std::ranges::find(known, thing);
  if (found == known.end()) fail("'{}' {}", thing.name(), fault);
  return found - known.begin();
}

constexpr const char* unknown_set = "is not among the original sets that the partition's maps join";
constexpr const char* unknown_map = "is not among the maps that the partition was made from";

}  // namespace

struct Partition::State {
  std::vector<Set> original_sets, sets;
  std::vector<Halo> routes;
  std::vector<Map> original_maps, maps, original_ragged_maps;
  std::vector<RaggedMap> ragged_maps;
};

Partition::Partition(const std::vector<Map>& maps, const std::vector<RaggedMap>& ragged_maps) {
  State state{.original_maps = maps};
  for (const RaggedMap& map : ragged_maps) state.original_ragged_maps.push_back(map.rows());
  std::vector<Map> all = maps;
  all.insert(all.end(), state.original_ragged_maps.begin(), state.original_ragged_maps.end());

  std::int64_t elements = 0;
  const auto number_of = [&](const Set& set) {
    if (set.base() != nullptr)
      fail("a partition would tear the columns of '{}' apart; partition its base, and then extrude", set.name());
    if (std::ranges::count(state.original_sets, set) == 0) {
      state.original_sets.push_back(set);
      elements += set.global_size();
    }
    if (elements > std::numeric_limits<std::int32_t>::max()) fail("a partition takes fewer than 2^31 elements in all");
    return position_in(state.original_sets, set, unknown_set);
  };
  std::vector<WholeMap> whole;
  whole.reserve(all.size());
  for (const Map& map : all) whole.push_back({number_of(map.from()), number_of(map.to()), whole_map(map)});

  std::vector<Placement> placements(state.original_sets.size());
  std::vector<std::pair<Rows, Rows>> rows(all.size());
  world().fail_together([&] {
    if (world().rank() != 0) return;
    placements = place_elements(state.original_sets, whole);
    std::ranges::transform(whole, rows.begin(), [&](const WholeMap& map) {
      return local_lengths_and_targets(map, placements[map.from], placements[map.to]);
    });
  });
  for (std::size_t s = 0; s < placements.size(); ++s) {
    state.sets.push_back(placed_set(state.original_sets[s], placements[s]));
    state.routes.push_back(route_between(state.original_sets[s], placements[s]));
  }
  for (std::size_t m = 0; m < all.size(); ++m) {
    const Set &from = state.sets[whole[m].from], &to = state.sets[whole[m].to];
    std::vector<std::int32_t> targets = from_rank_zero(std::move(rows[m].second));
    if (m < maps.size()) {
      state.maps.emplace_back(from, to, all[m].arity(), std::move(targets), all[m].name());
      continue;
    }
    std::vector<std::int64_t> starts{0};
    for (const std::int32_t length : from_rank_zero(std::move(rows[m].first))) starts.push_back(starts.back() + length);
    state.ragged_maps.emplace_back(from, to, std::move(starts), std::move(targets), all[m].name());
  }
  state_ = std::make_shared<const State>(std::move(state));
}

Set Partition::operator()(const Set& set) const {
  return state_->sets[position_in(state_->original_sets, set, unknown_set)];
}

Map Partition::operator()(const Map& map) const {
  return state_->maps[position_in(state_->original_maps, map, unknown_map)];
}

RaggedMap Partition::operator()(const RaggedMap& map) const {
  return state_->ragged_maps[position_in(state_->original_ragged_maps, map.rows(), unknown_map)];
}

Subset Partition::operator()(const Subset& subset) const {
  std::vector<std::int32_t> flags(subset.set().size()), members;
  for (std::int32_t position = 0; position < subset.size(); ++position) flags[subset[position]] = 1;
  const Dat<std::int32_t> moved = (*this)(Dat<std::int32_t>(subset.set(), 1, flags));
  for (std::int32_t element = 0; element < moved.set().size(); ++element) {
    if (moved.local()[element] != 0) members.push_back(element);
  }
  return {moved.set(), std::move(members)};
}

Set Partition::original_of(const Set& set) const {
  return state_->original_sets[position_in(state_->sets, set, "is not among the sets that the partition has made")];
}

void Partition::move_values(Storage& from, Storage& to) const {
  const bool is_original = std::ranges::count(state_->original_sets, *from.set()) > 0;
  const Halo& route = state_->routes[position_in(state_->original_sets, *(is_original ? from : to).set(), unknown_set)];
  from.open(Access::read, "a partition");
  Transfer(is_original ? route.mirrors : route.ghosts, is_original ? route.ghosts : route.mirrors, from.data(),
           from.element_bytes())
      .finish_into(to.data());
  to.close_written();
}

}  // namespace weft::op2
