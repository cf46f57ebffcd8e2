#include <weft/kernels/emit/transfers.hpp>

#include <weft/kernels/cost.hpp>

#include <map>
#include <set>

namespace weft::kernels {
namespace {

// The processor runs ahead of a shorter kernel by itself.
constexpr std::int64_t min_flops_to_prefetch = 400;

}  // namespace

// The nodes of an entity lie side by side, so a sample of the map's entries finds most of the cache lines.
void emit_prefetches(const Transfers& to, const std::string& part, int parts) {
  constexpr int stride = 4, entries_per_line = 16;
  if (count_flops(to.kernel.values()) < min_flops_to_prefetch || to.bindings.subset) return;
  std::map<MapBinding, std::set<std::string>> targets;
  for (std::size_t k = 0; k < to.kernel.parameters.size(); ++k) {
    const auto* dat = std::get_if<DatBinding>(&to.bindings.parameters[k]);
    if (dat == nullptr || !dat->map || dat->map->starts || dat->map->entry) continue;
    targets[*dat->map].insert(fmt::format(
        "{} + target * {}", to.frame.pointer(dat->pointer, c_name(to.kernel.parameters[k].type)), dat->dim));
  }
  if (targets.empty()) return;
  to.code.open("if (end - first >= 2 * LANES)");
  for (const auto& [map, rows] : targets) {
    const int entries = map.arity * to.frame.lanes(),
              share = (entries + stride * parts - 1) / (stride * parts) * stride;
    const std::string next =
        fmt::format("({} + (first + LANES) * {})", to.frame.pointer(map.pointer, "const int"), map.arity);
    const std::string range = fmt::format("long k = {0} * {1}; k < {0} * {1} + {1} && k < {2}", part, share, entries);
    to.code.open("for ({}; k += {})", range, stride);
    to.code.line("const long target = {}[k];", next);
    for (const std::string& row : rows) to.code.line("__builtin_prefetch({}, 0, 2);", row);
    to.code.close();
    to.code.line("for ({}; k += {}) __builtin_prefetch({} + {} + k, 0, 2);", range, entries_per_line, next, entries);
  }
  to.code.close();
}

}  // namespace weft::kernels
