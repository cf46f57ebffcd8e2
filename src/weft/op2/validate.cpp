#include <weft/op2/loop.hpp>

#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>
#include <weft/base/recent_cache.hpp>

namespace weft::op2 {
namespace {

void check_sets(const Loop& loop, std::size_t k) {
  const Arg& arg = loop.args[k];
  const auto require = [&](const char* subject, const Set& actual, const char* reason, const Set& wanted) {
    if (actual == wanted) return;
    refuse(loop, k,
           fmt::format("{} the set '{}', but {} a different one, '{}'", subject, actual.name(), reason, wanted.name()));
  };
  if (arg.is_global()) {
    if (arg.access != Access::write && arg.access != Access::rw) return;
    refuse(loop, k, "all elements would overwrite one global; use inc, min or max");
  }
  if (!arg.map) return require("it lives on", *arg.storage->set(), "the loop is over", loop.elements.set());
  require("its map is from", arg.map->from(), "the loop is over", loop.elements.set());
  if (!arg.matrix) return require("its map is to", arg.map->to(), "it lives on", *arg.storage->set());
  if (std::ranges::count(arg.matrix->sparsity().couplings(), MapPair{*arg.map, *arg.columns}) == 0) {
    refuse(loop, k,
           fmt::format("its sparsity was not made for the maps '{}' and '{}'", arg.map->name(), arg.columns->name()));
  }
}

bool race(const Arg& a, const Arg& b) {
  return a.storage && a.storage == b.storage && a.access != b.access && !(a.is_direct() && b.is_direct());
}

// Whether elements on different ranks reach one element of a Dat.
bool ranks_share_a_target(const Loop& loop, const Storage& dat) {
  const Set& set = *dat.set();
  std::vector<std::byte> reached(set.size_with_ghosts());
  for (const Arg& arg : loop.args) {
    for (std::int32_t position = 0; arg.storage.get() == &dat && position < loop.elements.size(); ++position) {
      for (const std::int32_t target : arg.targets(loop.elements[position])) reached[target] = std::byte{1};
      if (!arg.map) reached[loop.elements[position]] = std::byte{1};
    }
  }
  Transfer transfer(set.halo().ghosts, set.halo().mirrors, reached.data(), 1);
  bool shared = false;
  for (const std::byte* remote = transfer.finish().data();
       const std::int32_t mirror : set.halo().mirrors.elements.values) {
    shared = shared || (*remote & reached[mirror]) != std::byte{};
    reached[mirror] |= *remote++;
  }
  return world().any(shared);
}

}  // namespace

std::string routes_key(const Loop& loop, const Storage& dat) {
  std::string key = key_of(loop.elements.serial());
  for (const Arg& arg : loop.args) {
    if (arg.storage.get() == &dat) append_bytes(key, arg.map ? arg.map->serial() : 0, arg.entry.value_or(-1));
  }
  return key;
}

void refuse(const Loop& loop, std::size_t argument, std::string_view fault) {
  fail("loop '{}', argument {} ('{}'): {}", loop.name, argument + 1, loop.args[argument].name(), fault);
}

void validate(const Loop& loop) {
  for (std::size_t k = 0; k < loop.args.size(); ++k) {
    check_sets(loop, k);
    for (std::size_t earlier = 0; earlier < k; ++earlier) {
      if (!race(loop.args[k], loop.args[earlier])) continue;
      refuse(loop, k,
             fmt::format("its {} races with the {} of argument {}; use two loops or a copy", name(loop.args[k].access),
                         name(loop.args[earlier].access), earlier + 1));
    }
  }
  static RecentCache<bool> is_shared(256);
  for (std::size_t k = 0; k < loop.args.size(); ++k) {
    const Arg& arg = loop.args[k];
    if (!arg.map || arg.access != Access::rw || world().size() == 1) continue;
    if (is_shared.get(routes_key(loop, *arg.storage), [&] { return ranks_share_a_target(loop, *arg.storage); })) {
      refuse(loop, k, "rw through a map has no defined result where ranks share a target; use inc, min or max");
    }
  }
}

}  // namespace weft::op2
