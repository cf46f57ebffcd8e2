#include <weft/op2/map.hpp>

#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>

#include <algorithm>

namespace weft::op2 {

Map::Map(const Set& from, const Set& to, int arity, std::vector<std::int32_t> values, std::string name) {
  std::int32_t core_size = 0;
  world().fail_together([&] {
    if (arity < 1) fail("map '{}' needs an arity of at least 1, not {}", name, arity);
    if (std::ssize(values) != std::int64_t{from.size()} * arity) {
      fail("map '{}' needs {} entries for each of the {} elements of '{}', but has {} in all", name, arity, from.size(),
           from.name(), values.size());
    }
    const auto first_beyond = [&](auto start, std::int32_t size) {
      return std::find_if(start, values.end(), [size](std::int32_t value) { return value < 0 || value >= size; });
    };
    const auto ghost = first_beyond(values.begin(), to.size());
    core_size = static_cast<std::int32_t>((ghost - values.begin()) / arity);
    if (const auto stray = first_beyond(ghost, to.size_with_ghosts()); stray != values.end()) {
      const auto position = stray - values.begin();
      fail("entry {} of element {} in map '{}' is {}, but '{}' has {} elements", position % arity, position / arity,
           name, *stray, to.name(), to.size_with_ghosts());
    }
  });
  state_ = std::make_shared<const State>(State{std::move(name), from, to, arity, std::move(values), core_size});
}

MapEntry Map::operator[](int index) const {
  if (index < 0 || index >= arity()) fail("map '{}' has arity {}, so it has no entry {}", name(), arity(), index);
  return {*this, index};
}

}  // namespace weft::op2
