#include <weft/op2/loop.hpp>

#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>

namespace weft::op2 {
namespace {

// Returns what is wrong with one argument, or nothing.
std::string fault_of(const Arg& arg, const Set& elements) {
  const auto mismatch = [](std::string_view subject, const Set& actual, std::string_view reason, const Set& wanted) {
    return fmt::format("{} the set '{}', but {} a different one, '{}'", subject, actual.name(), reason, wanted.name());
  };
  if (arg.is_global()) {
    const bool overwritten = arg.access == Access::write || arg.access == Access::rw;
    return overwritten ? "all elements would overwrite one global; use inc, min or max" : "";
  }
  if (!arg.map) {
    return arg.storage->set() == elements ? ""
                                          : mismatch("it lives on", *arg.storage->set(), "the loop is over", elements);
  }
  if (arg.map->from() != elements) return mismatch("its map is from", arg.map->from(), "the loop is over", elements);
  if (arg.matrix) return "";  // its sparsity knows which maps it was made for
  if (arg.map->to() != arg.storage->set()) {
    return mismatch("its map is to", arg.map->to(), "it lives on", *arg.storage->set());
  }
  if (world().size() > 1 && arg.access == Access::rw) {
    return "rw through a map has no defined result where ranks share a target; use inc, min or max";
  }
  if (world().size() > 1 && arg.access == Access::write && arg.storage->type() == ScalarType::int32) {
    return "integers cannot be written through a map on several ranks; use min or max";
  }
  return "";
}

bool race(const Arg& a, const Arg& b) {
  if (!a.storage || a.storage != b.storage) return false;
  const bool own_element_only = !a.is_global() && !a.map && !b.map;
  return a.access != b.access && !own_element_only;
}

}  // namespace

void validate(const Loop& loop) {
  for (std::size_t k = 0; k < loop.args.size(); ++k) {
    const Arg& arg = loop.args[k];
    std::string fault = fault_of(arg, loop.elements.set());
    for (std::size_t earlier = 0; earlier < k && fault.empty(); ++earlier) {
      if (!race(arg, loop.args[earlier])) continue;
      fault = fmt::format("its {} races with the {} of argument {}; use two loops or a copy", name(arg.access),
                          name(loop.args[earlier].access), earlier + 1);
    }
    if (!fault.empty()) fail("loop '{}', argument {} ('{}'): {}", loop.name, k + 1, arg.name(), fault);
  }
}

}  // namespace weft::op2
