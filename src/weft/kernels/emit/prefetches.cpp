#include <weft/kernels/emit/transfers.hpp>

#include <weft/kernels/cost.hpp>

#include <map>
#include <set>

namespace weft::kernels {
namespace {

// The processor runs ahead of a shorter kernel by itself, unless the loop leaps through a subset.
constexpr std::int64_t min_flops_to_prefetch = 400;

// The nodes of an entity lie side by side, so a sample of a map's entries finds most of the cache lines.
constexpr int stride = 4;

using Targets = std::map<MapBinding, std::set<std::string>>;  // the addresses for each `target` of a map

void prefetch_all(const Transfers& to, const std::set<std::string>& addresses) {
  for (const std::string& address : addresses) to.code.line("__builtin_prefetch({}, 0, 2);", address);
}

void for_consecutive_elements(const Transfers& to, const Targets& targets, const std::string& part, int parts) {
  constexpr int entries_per_line = 16;
  for (const auto& [map, addresses] : targets) {
    const int entries = map.arity * to.frame.lanes(),
              share = (entries + stride * parts - 1) / (stride * parts) * stride;
    const std::string next =
        fmt::format("({} + (first + LANES) * {})", to.frame.pointer(map.pointer, "const int"), map.arity);
    const std::string range = fmt::format("long k = {0} * {1}; k < {0} * {1} + {1} && k < {2}", part, share, entries);
    to.code.open("for ({}; k += {})", range, stride);
    to.code.line("const long target = {}[k];", next);
    prefetch_all(to, addresses);
    to.code.close();
    to.code.line("for ({}; k += {}) __builtin_prefetch({} + {} + k, 0, 2);", range, entries_per_line, next, entries);
  }
}

void for_listed_elements(const Transfers& to, const Targets& targets, const std::string& part, int parts) {
  to.code.open("for (long l = {}; l < LANES; l += {})", part, parts);
  to.code.line("const long next = {};", to.element_at("first + LANES + l"));
  for (const auto& [map, addresses] : targets) {
    to.code.open("for (long k = {}; k < {}; k += {})", (map.arity - 1) % (stride - 1), map.arity, stride - 1);
    to.code.line("const long target = {};", to.target_of(map, "next"));
    prefetch_all(to, addresses);
    to.code.close();
  }
  to.code.close();
}

}  // namespace

void emit_prefetches(const Transfers& to, const std::string& part, int parts) {
  if (count_flops(to.kernel.values()) < min_flops_to_prefetch && !to.bindings.subset) return;
  Targets targets;
  for (std::size_t k = 0; k < to.kernel.parameters.size(); ++k) {
    const auto* dat = std::get_if<DatBinding>(&to.bindings.parameters[k]);
    if (dat == nullptr || !dat->map || dat->map->starts || dat->map->entry || dat->map->offsets) continue;
    targets[*dat->map].insert(fmt::format(
        "{} + target * {}", to.frame.pointer(dat->pointer, c_name(to.kernel.parameters[k].type)), dat->dim));
  }
  if (targets.empty()) return;
  to.code.open("if (end - first >= 2 * LANES)");
  (to.bindings.subset ? for_listed_elements : for_consecutive_elements)(to, targets, part, parts);
  to.code.close();
}

}  // namespace weft::kernels
