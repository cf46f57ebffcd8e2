#include <weft/kernels/emit/transfers.hpp>

#include <weft/kernels/cost.hpp>
#include <weft/kernels/emit/segments.hpp>
#include <weft/kernels/emit/usage.hpp>

#include <fmt/ranges.h>

#include <map>
#include <set>
#include <utility>

namespace weft::kernels {
namespace {

// The processor runs ahead of a shorter kernel by itself, unless the loop leaps through a subset.
constexpr std::int64_t min_flops_to_prefetch = 400;

// The nodes of an entity lie side by side, so a sample of a map's entries finds most of the cache lines.
constexpr int stride = 4;

using Targets = std::map<MapBinding, std::set<std::string>>;  // the addresses for each `target` of a map

void prefetch_all(const Transfers& to, const std::set<std::string>& addresses) {
  for (const std::string& address : addresses) to.code.line("__builtin_prefetch({});", address);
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

void for_each_element(const Transfers& to, const Targets& targets, const std::vector<int>& segmented,
                      const std::string& part, int parts) {
  to.code.open("for (long l = {}; l < LANES; l += {})", part, parts);
  to.code.line("const long next = {};", to.element_at("first + LANES + l"));
  for (const int argument : segmented) prefetch_segments(to, argument);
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
  std::vector<int> segmented;
  const std::vector<Usage> loaded = loaded_entries(to.kernel), stored = stored_entries(to.kernel);
  for (int k = 0; k < std::ssize(to.kernel.parameters); ++k) {
    const auto* dat = std::get_if<DatBinding>(&to.bindings.parameters[k]);
    if (dat == nullptr || !dat->map || dat->map->starts || dat->map->entry || dat->map->offsets) continue;
    const Parameter& parameter = to.kernel.parameters[k];
    const int used = std::max(used_count(loaded[k]), used_count(stored[k]));
    if (parameter.is_interleaved || used == 0) continue;
    if (moves_by_segments(to, k, used)) {
      segmented.push_back(k);
      continue;
    }
    targets[*dat->map].insert(
        fmt::format("{} + target * {}", to.frame.pointer(dat->pointer, c_name(parameter.type)), dat->dim));
  }
  if (targets.empty() && segmented.empty()) return;
  to.code.open("if (end - first >= 2 * LANES)");
  if (!to.bindings.subset) for_consecutive_elements(to, std::exchange(targets, {}), part, parts);
  if (!targets.empty() || !segmented.empty()) for_each_element(to, targets, segmented, part, parts);
  to.code.close();
}

// The elements of a subset, such as the facets of one kind, lie too far apart for the processor to foresee their rows.
void emit_row_prefetches(const Transfers& to, const MatBinding& mat, const std::string& offsets) {
  to.code.open("if (end - first >= 2 * LANES)");
  to.code.line("const long next = {};", to.element_at("first + LANES + l"));
  to.code.line("const double* const row = {}[{}];", to.frame.pointer(mat.row_starts, "double* const"),
               to.target_of(mat.rows, "next", "i"));
  // Where nodes come in long runs, the two ends of each cell's share find the cache lines.
  std::set columns{0, (mat.column_arity - 1) / 2, mat.column_arity / 2, mat.column_arity - 1};
  for (int j = 0; j < mat.column_arity && !mat.rows.segments; ++j) columns.insert(j);
  to.code.line("static const int columns[] = {{{}}};", fmt::join(columns, ", "));
  to.code.line("#pragma GCC unroll 4");
  to.code.line("for (long j = 0; j < {}; ++j)", columns.size());
  to.code.line("  __builtin_prefetch(row + (long){}[(next * {} + i) * {} + columns[j]], 1, 2);", offsets,
               mat.rows.arity, mat.column_arity);
  to.code.close();
}

}  // namespace weft::kernels
