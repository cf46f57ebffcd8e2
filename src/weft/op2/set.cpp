#include <weft/op2/set.hpp>

#include <weft/base/cache.hpp>
#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>
#include <weft/base/serial.hpp>

#include <algorithm>
#include <limits>
#include <optional>

namespace weft::op2 {

struct Set::State {
  std::string name;
  std::int32_t size;
  std::vector<Owner> ghosts;
  Halo halo;
  std::vector<std::int64_t> starts;  // the first global index of each rank, then the global size
  int rank;
  std::optional<Set> base{};
  int layers = 1;
  std::uint64_t serial = new_serial();
  mutable Cache cache{};
};

Set::Set(std::int32_t size, std::string name) : Set(size, {}, std::move(name)) {}

Set::Set(std::int32_t size, std::vector<Owner> ghosts, std::string name)
    : state_(std::make_shared<const State>(make_state(size, std::move(ghosts), std::move(name)))) {}

Set::Set(const Set& base, int layers, std::string name) {
  if (const int least = world().min(layers), most = world().max(layers); least < 1 || least != most) {
    fail("set '{}' needs at least one layer, and equally many on all ranks, not {}", name,
         least == most ? std::to_string(least) : fmt::format("{} to {}", least, most));
  }
  constexpr std::int64_t limit = std::numeric_limits<std::int32_t>::max();
  if (const std::int64_t count = world().max(std::int64_t{base.size_with_ghosts()} * layers); count > limit)
    fail("set '{}' would have {} elements on one rank, which holds at most {}", name, count, limit);
  std::vector<Owner> ghosts;
  ghosts.reserve(base.ghosts().size() * layers);
  for (const Owner& column : base.ghosts()) {
    for (int layer = 0; layer < layers; ++layer) ghosts.push_back({column.rank, column.index * layers + layer});
  }
  State state = make_state(base.size() * layers, std::move(ghosts), std::move(name));
  state.base = base;
  state.layers = layers;
  state_ = std::make_shared<const State>(std::move(state));
}

Set::State Set::make_state(std::int32_t size, std::vector<Owner> ghosts, std::string name) {
  std::vector<std::int64_t> starts{0};
  for (const std::int32_t count : world().all_gather(size)) {
    if (count < 0) fail("set '{}' cannot have {} elements", name, count);
    starts.push_back(starts.back() + count);
  }
  Halo halo = make_halo(size, ghosts);
  return {std::move(name), size, std::move(ghosts), std::move(halo), std::move(starts), world().rank()};
}

const std::string& Set::name() const { return state_->name; }
std::int32_t Set::size() const { return state_->size; }
std::int32_t Set::size_with_ghosts() const { return state_->size + static_cast<std::int32_t>(state_->ghosts.size()); }
std::int64_t Set::global_size() const { return state_->starts.back(); }
std::int64_t Set::first_global_index() const { return state_->starts[state_->rank]; }
std::span<const Owner> Set::ghosts() const { return state_->ghosts; }
std::uint64_t Set::serial() const { return state_->serial; }
Cache& Set::cache() const { return state_->cache; }
const Halo& Set::halo() const { return state_->halo; }
const Set* Set::base() const { return state_->base ? &*state_->base : nullptr; }
const int& Set::layers() const { return state_->layers; }

std::int64_t Set::global_index(std::int32_t local) const {
  if (local < size()) return first_global_index() + local;
  const Owner& owner = state_->ghosts[local - size()];
  return state_->starts[owner.rank] + owner.index;
}

Subset::Subset(const Set& set, std::vector<std::int32_t> elements) : set_(set) {
  if (!std::is_sorted(elements.begin(), elements.end())) std::sort(elements.begin(), elements.end());
  elements.erase(std::unique(elements.begin(), elements.end()), elements.end());
  world().fail_together([&] {
    if (elements.empty() || (elements.front() >= 0 && elements.back() < set.size())) return;
    fail("a subset of '{}' lists element {}, but the set has {} elements", set.name(),
         elements.front() < 0 ? elements.front() : elements.back(), set.size());
  });
  const auto global_size = world().sum<std::int64_t>(std::ssize(elements));
  list_ = std::make_shared<const List>(List{std::move(elements), global_size, new_serial()});
}

Subset::Subset(const Set& set, const Subset& columns, int first_layer, int end_layer) : set_(set) {
  if (set.base() == nullptr || *set.base() != columns.set())
    fail("'{}' is not extruded from '{}', so a subset of that names no columns", set.name(), columns.set().name());
  if (world().min(first_layer) != world().max(first_layer) || world().min(end_layer) != world().max(end_layer))
    fail("a subset of columns of '{}' needs the same layers on all ranks", set.name());
  if (first_layer < 0 || first_layer >= end_layer || end_layer > set.layers()) {
    fail("a subset of '{}' cannot hold the layers from {} up to {}, as there are {}", set.name(), first_layer,
         end_layer, set.layers());
  }
  const int length = end_layer - first_layer;
  if (columns.elements() == nullptr && length == set.layers()) return;
  std::vector<std::int32_t> firsts(columns.size());
  for (std::int32_t k = 0; k < columns.size(); ++k) firsts[k] = columns[k] * set.layers() + first_layer;
  list_ = std::make_shared<const List>(List{std::move(firsts), columns.global_size() * length, new_serial(), length});
}

Cache& Subset::cache() const {
  if (!list_) return set_.cache();
  if (!list_->cache) list_->cache = std::make_shared<Cache>();
  return *list_->cache;
}

}  // namespace weft::op2
