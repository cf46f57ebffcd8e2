#include <weft/op2/chains/patterns.hpp>

#include <weft/base/recent_cache.hpp>
#include <weft/tiling/block_map.hpp>

#include <bit>
#include <cmath>

namespace weft::op2 {
namespace {

double row_bytes(const Mat& matrix) {
  const Sparsity& sparsity = matrix.sparsity();
  return 1.0 * sizeof(double) * matrix.row_dim() * matrix.column_dim() * sparsity.diagonal().values.size() /
         std::max(1, sparsity.rows().size());
}

tiling::BlockMap coarsened(const Subset& elements, const Map* map, int grain, const tiling::Blocking& to) {
  const std::vector<std::int32_t>* list = elements.elements();
  return tiling::make_block_map({elements.size(), 0, grain}, to, [&](tiling::Range range, const auto& visit) {
    if (elements.set().base() != nullptr) {
      for (std::int32_t position = range.begin; position < range.end; ++position) {
        const std::int32_t element = elements[position];
        visit(map != nullptr ? map->row(element) : MapRow({&element, 1}));
      }
      return;
    }
    if (list == nullptr) return visit(map->stored_rows(range.begin, range.end));
    const std::span<const std::int32_t> members(list->data() + range.begin, list->data() + range.end);
    if (map == nullptr) return visit(members);
    for (const std::int32_t element : members) visit(map->stored_rows(element, element + 1));
  });
}

}  // namespace

Grains::Grains(std::span<const Call> loops, std::int32_t tile_size) {
  for (const Call& call : loops) largest_loop_ = std::max<double>(largest_loop_, call.loop.elements.size());
  coarsest_ = std::clamp(std::sqrt(largest_loop_) / 4, 32.0, 1024.0);
  if (tile_size > 0) coarsest_ = std::min<double>(coarsest_, tile_size);
}

int Grains::for_size(std::int32_t elements) const {
  const double grain = std::clamp(4 * coarsest_ * elements / largest_loop_, 1.0, coarsest_);
  return static_cast<int>(std::bit_floor(static_cast<unsigned>(grain)));
}

Patterns::Patterns(std::span<const Call> loops, std::span<const Exchange> exchanges, Grains grains,
                   DataNumbers& numbers)
    : grains_(grains), arrays_(numbers.size()) {
  for (int data = 0; data < numbers.size(); ++data) {
    const Arg& arg = numbers.first_use(data);
    if (arg.matrix) {
      arrays_[data] = {set_number(arg.map->to()), row_bytes(*arg.matrix)};
    } else if (!arg.is_global()) {
      arrays_[data] = {set_number(*arg.storage->set()), 1.0 * arg.storage->element_bytes()};
    }
  }
  for (std::size_t k = 0; k < loops.size(); ++k) loops_.push_back(pattern_of(loops[k], exchanges[k], numbers));
}

int Patterns::set_number(const Set& set) {
  const auto [known, is_new] = set_numbers_.emplace(set.serial(), sets_.size());
  if (is_new)
    sets_.push_back({{set.size(), set.size_with_ghosts() - set.size(), grains_.for_size(set.size())},
                     set.halo().mirrors.elements.values});
  return known->second;
}

const tiling::BlockMap* Patterns::block_map(const Subset& elements, const Map* map) {
  if (map == nullptr && elements.elements() == nullptr) return nullptr;
  // The only step of an inspection that visits every element, so all chains share it.
  static RecentCache<std::shared_ptr<const tiling::BlockMap>> known(64);
  const int to = set_number(map != nullptr ? map->to() : elements.set());
  const int grain = grains_.for_size(elements.size());
  const auto make = [&] {
    return std::make_shared<const tiling::BlockMap>(coarsened(elements, map, grain, sets_[to].blocking));
  };
  return block_maps_
      .emplace_back(known.get(
          key_of(elements.serial(), map != nullptr ? map->serial() : 0, grain, sets_[to].blocking.grain), make))
      .get();
}

tiling::LoopPattern Patterns::pattern_of(const Call& call, const Exchange& exchange, DataNumbers& numbers) {
  const Subset& elements = call.loop.elements;
  tiling::LoopPattern pattern{.size = elements.size(),
                              .grain = grains_.for_size(elements.size()),
                              .set = set_number(elements.set()),
                              .subset = block_map(elements, nullptr),
                              .sent_before = exchange.updates,
                              .element_seconds = call.element_seconds()};
  const auto touch = [&](int array, const tiling::BlockMap* map, Access access) {
    const bool writes = access != Access::read, only_adds = access == Access::inc;
    const auto same = [&](const tiling::Touch& other) { return other.array == array && other.map == map; };
    const auto known = std::ranges::find_if(pattern.touches, same);
    if (known == pattern.touches.end()) return pattern.touches.push_back({array, map, writes, only_adds});
    known->writes = known->writes || writes;
    known->only_adds = known->only_adds && only_adds;
  };
  for (const Arg& arg : call.loop.args) {
    if (arg.is_global()) continue;
    touch(numbers(arg), arg.map ? block_map(elements, &*arg.map) : pattern.subset, arg.access);
    if (!arg.map) continue;
    const auto [known, is_new] = map_arrays_.emplace(arg.map->serial(), arrays_.size());
    if (is_new)
      arrays_.push_back({pattern.set, 1.0 * arg.map->stored().size_bytes() / std::max(1, elements.set().size())});
    touch(known->second, pattern.subset, Access::read);
  }
  for (const auto& [data, access] : exchange.openings) {
    if (!reduces(access)) pattern.sent_before.push_back(data);  // its mirrors are copied then
  }
  for (const auto& [data, access] : exchange.returns) pattern.received_after.push_back(data);
  return pattern;
}

}  // namespace weft::op2
