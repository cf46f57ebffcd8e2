#include <weft/op2/offload/block_tables.hpp>

#include <weft/base/cache.hpp>
#include <weft/base/recent_cache.hpp>
#include <weft/op2/sparsity_state.hpp>

#include <algorithm>
#include <utility>

namespace weft::op2 {
namespace {

using tiling::ThreadBlocks;

tiling::Reach reach_of(const Loop& loop, const Routes& routes) {
  const Arg& first = *routes.args[0];
  tiling::Reach reach{.arity = 0,
                      .set_size = (first.map ? first.map->to() : loop.elements.set()).size_with_ghosts(),
                      .staged_bytes = routes.staged_bytes,
                      .conflicts = routes.conflicts};
  for (const Arg* arg : routes.args) reach.arity += arg->reach();
  reach.targets = large_vector<std::int32_t>(std::size_t{1} * loop.elements.size() * reach.arity);
  std::int32_t* next = reach.targets.data();
  for (std::int32_t position = 0, count = loop.elements.size(); position < count; ++position) {
    for (const std::int32_t element = loop.elements[position]; const Arg* arg : routes.args) {
      if (!arg->map) *next++ = element;
      next = std::ranges::copy(arg->targets(element), next).out;
    }
  }
  return reach;
}

// A table of shape (blocks, columns, elements) from `value(position, column)`. Empty seats repeat the first.
template <class T, class Value, class Prepare = void (*)(std::size_t)>
std::vector<T> by_seats(
    const ThreadBlocks& blocks, int columns, const Value& value, const Prepare& prepare = [](std::size_t) {}) {
  auto table = large_vector<T>(blocks.members.size() * columns);
  for (std::size_t b = 0; b < blocks.turn_counts.size(); ++b) {
    prepare(b);
    const std::span<const std::int32_t> members = blocks.block(b);
    T* const first = table.data() + b * columns * members.size();
    for (std::size_t seat = 0; seat < members.size(); ++seat) {
      const std::int32_t position = members[seat] < 0 ? members[0] : members[seat];
      for (int column = 0; column < columns; ++column) first[column * members.size() + seat] = value(position, column);
    }
  }
  return table;
}

// Whether no row that `row(k)` gives has a value twice; they are below `limit`.
template <class Row>
bool has_distinct_rows(std::int32_t count, std::size_t limit, const Row& row) {
  std::vector<std::int32_t> latest(limit, -1);
  for (std::int32_t k = 0; k < count; ++k) {
    for (const std::int32_t value : row(k)) {
      if (std::exchange(latest[value], k) == k) return false;
    }
  }
  return true;
}

BlockTables::Reach reach_tables(gpu::Device& device, const ThreadBlocks& blocks, const tiling::Reach& reach, int room) {
  const auto count = static_cast<std::int32_t>(reach.targets.size() / std::max(1, reach.arity));
  const bool is_distinct =
      !reach.conflicts || has_distinct_rows(count, reach.set_size, [&](auto k) { return reach.of(k); });
  const auto target = [&](std::int32_t position, int column) { return reach.of(position)[column]; };
  if (room == 0) return {{device, by_seats<std::int32_t>(blocks, reach.arity, target)}, std::nullopt, 0, is_distinct};

  std::vector<std::int32_t> lists(blocks.turn_counts.size() * room, -1), list;
  std::vector<std::int32_t> place_of(reach.set_size, -1);
  const auto list_targets = [&](std::size_t b) {
    for (const std::int32_t old : list) place_of[old] = -1;
    list.clear();
    for (const std::int32_t position : blocks.block(b)) {
      for (int column = 0; position >= 0 && column < reach.arity; ++column) {
        if (std::exchange(place_of[target(position, column)], 0) < 0) list.push_back(target(position, column));
      }
    }
    std::ranges::sort(list);
    for (std::int32_t place = 0; place < std::ssize(list); ++place)
      place_of[lists[b * room + place] = list[place]] = place;
  };
  const auto place = [&](std::int32_t position, int column) { return place_of[target(position, column)]; };
  gpu::Memory places(device, by_seats<std::uint16_t>(blocks, reach.arity, place, list_targets));
  return {{device, lists}, std::move(places), room, is_distinct};
}

BlockTables::Matrix matrix_tables(gpu::Device& device, const ThreadBlocks& blocks, const Loop& loop, const Arg& arg) {
  const Sparsity::State& pattern = arg.matrix->sparsity().state();
  // On the device, the staged rows follow the diagonal part.
  std::vector<std::int64_t> starts = pattern.diagonal.offsets;
  starts.resize(pattern.local.row_lengths.size());
  for (const auto& [row, start] : pattern.staged_rows) starts[row] = std::ssize(pattern.diagonal.values) + start;

  const int columns = arg.map->arity() * arg.columns->arity();
  const Buffer& offsets = pattern.offsets({*arg.map, *arg.columns});
  const auto offsets_as = [&]<class T>(T) {
    return gpu::Memory(device, by_seats<T>(blocks, columns, [&](std::int32_t position, int column) {
                         return offsets.data<T>()[std::size_t{1} * loop.elements[position] * columns + column];
                       }));
  };
  const int bytes = pattern.local.offset_bytes;
  return {{device, starts},
          {device, pattern.local.row_lengths},
          bytes == 1   ? offsets_as(std::uint8_t{})
          : bytes == 2 ? offsets_as(std::uint16_t{})
                       : offsets_as(std::int32_t{}),
          has_distinct_rows(loop.elements.size(), arg.columns->to().size_with_ghosts(),
                            [&](std::int32_t position) { return arg.columns->row(loop.elements[position]); })};
}

BlockTables make_tables(gpu::Device& device, const Loop& loop, const std::vector<Routes>& routes,
                        const tiling::BlockRequest& request) {
  const bool is_listed = loop.elements.elements() != nullptr,
             conflicts = std::ranges::any_of(routes, &Routes::conflicts);
  if (routes.empty() && !is_listed) {
    tiling::BlockRequest without_elements = request;
    without_elements.elements = 0;
    const int size = plan_thread_blocks(without_elements, {}).block_size;
    return {size, {0, static_cast<std::int32_t>((std::int64_t{request.elements} + size - 1) / size)}};
  }

  std::vector<tiling::Reach> reaches;
  reaches.reserve(routes.size());
  for (const Routes& some : routes) reaches.push_back(reach_of(loop, some));
  ThreadBlocks blocks = plan_thread_blocks(request, reaches);
  BlockTables tables{blocks.block_size, blocks.colour_starts};
  for (std::size_t r = 0; r < reaches.size(); ++r)
    tables.reaches.push_back(reach_tables(device, blocks, reaches[r], blocks.rooms[r]));
  for (const Arg& arg : loop.args) {
    if (arg.matrix) tables.matrices.push_back(matrix_tables(device, blocks, loop, arg));
  }
  if (conflicts) {
    tables.turns.emplace(device, blocks.turns);
    tables.turn_counts.emplace(device, blocks.turn_counts);
  }
  if (conflicts || is_listed) {
    for (std::int32_t& member : blocks.members) member = member < 0 ? member : loop.elements[member];
    tables.members.emplace(device, blocks.members);
  }
  return tables;
}

}  // namespace

const BlockTables& block_tables(gpu::Device& device, const Loop& loop, const std::vector<Routes>& routes,
                                const tiling::BlockRequest& request) {
  std::string key = key_of(&device, request.block_size, request.shared_bytes, request.direct_bytes, request.seat_bytes,
                           routes.size());
  std::pair<std::uint64_t, Cache*> newest{};
  const auto depend_on = [&](std::uint64_t serial, Cache& cache) {
    append_bytes(key, serial);
    newest = std::max(newest, {serial, &cache});
  };
  depend_on(loop.elements.serial(), loop.elements.cache());
  for (const Routes& some : routes) {
    append_bytes(key, some.args.size(), some.staged_bytes, some.conflicts);
    for (const Arg* arg : some.args) {
      append_bytes(key, arg->map.has_value(), arg->entry.value_or(-1));
      if (arg->map) depend_on(arg->map->serial(), arg->map->cache());
    }
  }
  for (const Arg& arg : loop.args) {
    if (!arg.matrix) continue;
    depend_on(arg.matrix->sparsity().state().serial, arg.matrix->sparsity().state().cache);
    append_bytes(key, arg.map->serial(), arg.columns->serial());
  }
  return newest.second->get<BlockTables>(key, [&] { return make_tables(device, loop, routes, request); });
}

}  // namespace weft::op2
