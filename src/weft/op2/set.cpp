#include <weft/op2/set.hpp>

#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>
#include <weft/base/serial.hpp>

#include <algorithm>

namespace weft::op2 {

struct Set::State {
  std::string name;
  std::int32_t size;
  std::vector<Owner> ghosts;
  Halo halo;
  std::vector<std::int64_t> starts;  // the first global index of each rank, then the global size
  int rank;
  std::uint64_t serial = new_serial();
};

Set::Set(std::int32_t size, std::string name) : Set(size, {}, std::move(name)) {}

Set::Set(std::int32_t size, std::vector<Owner> ghosts, std::string name) {
  std::vector<std::int64_t> starts{0};
  for (const std::int32_t count : world().all_gather(size)) {
    if (count < 0) fail("set '{}' cannot have {} elements", name, count);
    starts.push_back(starts.back() + count);
  }
  Halo halo = make_halo(size, ghosts);
  state_ = std::make_shared<const State>(
      State{std::move(name), size, std::move(ghosts), std::move(halo), std::move(starts), world().rank()});
}

const std::string& Set::name() const { return state_->name; }
std::int32_t Set::size() const { return state_->size; }
std::int32_t Set::size_with_ghosts() const { return state_->size + static_cast<std::int32_t>(state_->ghosts.size()); }
std::int64_t Set::global_size() const { return state_->starts.back(); }
std::int64_t Set::first_global_index() const { return state_->starts[state_->rank]; }
std::span<const Owner> Set::ghosts() const { return state_->ghosts; }
std::uint64_t Set::serial() const { return state_->serial; }
const Halo& Set::halo() const { return state_->halo; }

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

}  // namespace weft::op2
