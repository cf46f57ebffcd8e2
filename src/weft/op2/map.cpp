#include <weft/op2/map.hpp>

#include <weft/base/buffer.hpp>
#include <weft/base/cache.hpp>
#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>
#include <weft/base/serial.hpp>

#include <algorithm>
#include <numeric>

namespace weft::op2 {
namespace {

bool hold_each_entry_once(const std::vector<SegmentOrders>& segments, int arity) {
  std::vector<int> held, all(arity);
  std::iota(all.begin(), all.end(), 0);
  for (const SegmentOrders& orders : segments) {
    const auto is_like_first = [&](const std::vector<int>& order) {
      return !order.empty() && std::ranges::is_permutation(order, orders[0]);
    };
    if (orders.empty() || !std::ranges::all_of(orders, is_like_first)) return false;
    held.insert(held.end(), orders[0].begin(), orders[0].end());
  }
  std::ranges::sort(held);
  return held == all;
}

// One row suggests them, and all rows must bear them out, since ranks share their generated code. Collective.
std::vector<int> find_successors(std::span<const std::int32_t> rows, std::span<const std::int32_t> offsets) {
  const int arity = static_cast<int>(offsets.size());
  std::vector<int> successors(arity, -1);
  const int holder = world().max(rows.empty() ? -1 : world().rank());
  if (holder < 0) return successors;
  const auto follows = [&](std::size_t row, int k, int next) {
    return offsets[k] == offsets[next] && rows[row + k] + 1 == rows[row + next];
  };
  for (int k = 0; k < arity && world().rank() == holder; ++k) {
    for (int ahead = 1; ahead < arity && successors[k] < 0; ++ahead) {
      if (follows(0, k, (k + ahead) % arity)) successors[k] = (k + ahead) % arity;
    }
  }
  world().broadcast(successors, holder);
  for (std::size_t row = 0; row < rows.size(); row += arity) {
    for (int k = 0; k < arity; ++k) {
      if (successors[k] >= 0 && !follows(row, k, successors[k])) successors[k] = -1;
    }
  }
  if (world().size() > 1) MPI_Allreduce(MPI_IN_PLACE, successors.data(), arity, MPI_INT, MPI_MIN, world().handle());
  return successors;
}

}  // namespace

Map::Map(const Set& from, const Set& to, int arity, std::vector<std::int32_t> values, std::string name,
         const std::vector<SegmentOrders>& segments)
    : Map(State{std::move(name), from, to, arity, std::move(values)}, segments) {}

Map::Map(State state, const std::vector<SegmentOrders>& segments) {
  const std::vector<std::int32_t>& values = state.values;
  const std::vector<std::int64_t>& starts = state.starts;
  // The element whose row holds a value, and the value's place in that row.
  const auto locate = [&](auto value) -> std::pair<std::int64_t, std::int64_t> {
    const std::int64_t position = value - values.begin();
    if (starts.empty()) return {position / state.arity, position % state.arity};
    const auto start = std::ranges::upper_bound(starts, position) - 1;
    return {start - starts.begin(), position - *start};
  };
  const auto first_beyond = [&](auto start, std::int32_t size) {
    return std::find_if(start, values.end(), [size](std::int32_t value) { return value < 0 || value >= size; });
  };
  // The same for the top layer, where the other end of each entry's range lies.
  const auto at_top = [&](auto value) {
    return *value + std::int64_t{state.layers - 1} * state.offsets[locate(value).second];
  };
  const auto first_beyond_at_top = [&](std::int32_t size) {
    auto value = state.offsets.empty() ? values.end() : values.begin();
    while (value != values.end() && at_top(value) >= 0 && at_top(value) < size) ++value;
    return value;
  };
  const Set& rows = state.offsets.empty() ? state.from : *state.from.base();
  world().fail_together([&] {
    if (starts.empty() && state.arity < 1)
      fail("map '{}' needs an arity of at least 1, not {}", state.name, state.arity);
    if (starts.empty() && std::ssize(values) != std::int64_t{rows.size()} * state.arity) {
      fail("map '{}' needs {} entries for each of the {} elements of '{}', but has {} in all", state.name, state.arity,
           rows.size(), rows.name(), values.size());
    }
    if (!segments.empty() && !hold_each_entry_once(segments, state.arity))
      fail("the segments of map '{}' must hold each of its {} entries once, in each of their orders", state.name,
           state.arity);
    const auto ghost = first_beyond(values.begin(), state.to.size());
    state.core_size =
        static_cast<std::int32_t>(locate(std::min(ghost, first_beyond_at_top(state.to.size()))).first) * state.layers;
    const auto refuse = [&](auto stray, int layer, std::int64_t target) {
      fail("entry {} of element {} in map '{}' is {}, but '{}' has {} elements", locate(stray).second,
           locate(stray).first * state.layers + layer, state.name, target, state.to.name(),
           state.to.size_with_ghosts());
    };
    if (const auto stray = first_beyond(ghost, state.to.size_with_ghosts()); stray != values.end())
      refuse(stray, 0, *stray);
    if (const auto stray = first_beyond_at_top(state.to.size_with_ghosts()); stray != values.end())
      refuse(stray, state.layers - 1, at_top(stray));
  });
  if (!state.offsets.empty()) state.successors = find_successors(values, state.offsets);
  state.serial = new_serial();
  state.cache = std::make_shared<Cache>();
  state.segments = segments_of(values, segments);
  state_ = std::make_shared<const State>(std::move(state));
}

std::span<const std::int32_t> Map::values() const {
  if (is_extruded()) fail("map '{}' is extruded and stores only its bottom layer; use row() or expanded()", name());
  return stored();
}

Map Map::expanded() const {
  if (!is_extruded()) return *this;
  auto all = large_vector<std::int32_t>(stored().size() * state_->layers);
  std::int32_t* next = all.data();
  for (std::int32_t element = 0, count = from().size(); element < count; ++element)
    next = std::ranges::copy(row(element), next).out;
  return {from(), to(), arity(), std::move(all), name()};
}

ExtrudedMap::ExtrudedMap(const Set& from, const Set& to, int arity, std::vector<std::int32_t> bottom,
                         std::vector<std::int32_t> offsets, std::string name)
    : Map(checked({std::move(name), from, to, arity, std::move(bottom), {}, std::move(offsets), from.layers()})) {}

Map::State ExtrudedMap::checked(State state) {
  if (state.from.base() == nullptr)
    fail("map '{}' has offsets, so it must be from an ExtrudedSet, which '{}' is not", state.name, state.from.name());
  std::vector<std::int32_t> first = state.offsets;
  world().broadcast(first);
  world().fail_together([&] {
    if (std::ssize(state.offsets) != state.arity)
      fail("map '{}' has the arity {}, but {} offsets", state.name, state.arity, state.offsets.size());
    if (state.offsets != first) fail("map '{}' needs the same offsets on all ranks", state.name);
  });
  return state;
}

MapEntry Map::operator[](int index) const {
  if (starts() != nullptr) fail("map '{}' has rows of different lengths, so loops reach it by whole rows", name());
  if (index < 0 || index >= arity()) fail("map '{}' has arity {}, so it has no entry {}", name(), arity(), index);
  return {*this, index};
}

RaggedMap::RaggedMap(const Set& from, const Set& to, std::vector<std::int64_t> starts, std::vector<std::int32_t> values,
                     std::string name)
    : rows_(checked({std::move(name), from, to, 0, std::move(values), std::move(starts)})) {}

Map::State RaggedMap::checked(Map::State state) {
  const std::vector<std::int64_t>& starts = state.starts;
  world().fail_together([&] {
    if (std::ssize(starts) != state.from.size() + 1 || starts.front() != 0 ||
        starts.back() != std::ssize(state.values)) {
      fail(
          "map '{}' needs a start for each of the {} elements of '{}', from 0 on, and then the number of its entries, "
          "{}",
          state.name, state.from.size(), state.from.name(), state.values.size());
    }
    for (std::size_t row = 0; row + 1 < starts.size(); ++row) {
      if (starts[row + 1] < starts[row]) fail("row {} of map '{}' ends before it starts", row, state.name);
      state.arity = std::max(state.arity, static_cast<int>(starts[row + 1] - starts[row]));
    }
  });
  state.arity = world().max(state.arity);
  return state;
}

}  // namespace weft::op2
