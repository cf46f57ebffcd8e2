#include <weft/kernels/emit/emit.hpp>

#include <weft/kernels/cost.hpp>
#include <weft/kernels/emit/body.hpp>
#include <weft/kernels/emit/columns.hpp>
#include <weft/kernels/emit/interleaved.hpp>
#include <weft/kernels/emit/transfers.hpp>
#include <weft/kernels/emit/values.hpp>
#include <weft/kernels/emit/within_elements.hpp>

namespace weft::kernels {
namespace {

// Moving data takes most of a small kernel's time, so it gets a second copy, for vectors whose lanes are all in use.
constexpr std::int64_t max_doubled_size = 500;
constexpr int max_doubled_results = 64;

constexpr int max_inputs_ahead = 24;
constexpr std::int64_t min_flops_ahead = 16;

// The parameters that are read and written through a map.
std::vector<int> shared_updates(const Kernel& kernel, const Bindings& bindings) {
  std::vector<int> arguments;
  for (int k = 0; k < std::ssize(kernel.parameters); ++k) {
    const auto* dat = std::get_if<DatBinding>(&bindings.parameters[k]);
    if (kernel.parameters[k].access == Access::rw && dat != nullptr && dat->map) arguments.push_back(k);
  }
  return arguments;
}

bool deserves_second_copy(const Kernel& kernel, const Bindings& bindings) {
  int results = 0;
  for (const Parameter& parameter : kernel.parameters) results += parameter.access == Access::read ? 0 : parameter.size;
  const auto is_matrix = [](const Binding& binding) { return std::holds_alternative<MatBinding>(binding); };
  return results <= max_doubled_results && code_size(kernel.values()) <= max_doubled_size &&
         std::ranges::none_of(bindings.parameters, is_matrix) && shared_updates(kernel, bindings).empty() &&
         !has_interleaved(kernel) && !holds(kernel, Op::transform);
}

// A lane must see what earlier ones have written, so the vector ends before the first that repeats a target.
void shorten_to_distinct_targets(const Transfers& to) {
  const std::vector<int> arguments = shared_updates(to.kernel, to.bindings);
  for (const int a : arguments) {
    for (const int b : arguments) {
      const auto &later = std::get<DatBinding>(to.bindings.parameters[a]),
                 &earlier = std::get<DatBinding>(to.bindings.parameters[b]);
      if (later.pointer != earlier.pointer) continue;
      to.code.line("for (long l = 1; l < count; ++l) for (long m = 0; m < l; ++m)");
      to.code.line("  for (long k = 0; k < {}; ++k) for (long j = 0; j < {}; ++j)",
                   to.kernel.parameters[a].size / later.dim, to.kernel.parameters[b].size / earlier.dim);
      to.code.line("    if ({} == {}) count = l;", to.target_of(later.map, to.element_at("(first + l)"), "k"),
                   to.target_of(earlier.map, to.element_at("(first + m)"), "j"));
    }
  }
}

// Spare lanes repeat the first element, so they compute nothing harmful.
void name_elements(const Transfers& to, const char* first) {
  for (int lane = 0; lane < to.frame.lanes(); ++lane) {
    const std::string position =
        to.all_lanes ? fmt::format("{} + {}", first, lane) : fmt::format("count > {1} ? {0} + {1} : {0}", first, lane);
    to.code.line("const long e{} = {};", lane, to.element_at(position));
  }
  emit_runs(to, first);
}

SideJobs prefetching(const Transfers& to) {
  const auto targets = [&to](const std::string& part, int parts) {
    if (!to.all_lanes) emit_prefetches(to, part, parts);
  };
  return {targets, [&to](double share) { emit_interleaved_prefetches(to, share); }};
}

void compute(const Transfers& to) {
  for (int argument = 0; argument < std::ssize(to.kernel.parameters); ++argument) {
    const Parameter& parameter = to.kernel.parameters[argument];
    if (parameter.access == Access::read) continue;
    to.frame.declare_array(to.code, fmt::format("out{}", argument), c_type(parameter.type, true), parameter.size);
  }
  emit_run_prefetches(to);
  emit_body(to.code, to.frame, to.kernel, to.bindings, prefetching(to));
}

// Loads are slow to pass earlier stores whose addresses come from a map. So the next vector's inputs are fetched before
// this one's results are scattered, unless the kernel is too short to hide anything behind.
bool gains_by_gathering_ahead(const Transfers& to) {
  int inputs = 0;
  bool scatters = false;
  for (std::size_t k = 0; k < to.kernel.parameters.size(); ++k) {
    const auto* dat = std::get_if<DatBinding>(&to.bindings.parameters[k]);
    if (dat == nullptr) continue;
    inputs += reads(to.kernel.parameters[k].access) ? to.kernel.parameters[k].size : 0;
    scatters = scatters || (dat->map && to.kernel.parameters[k].access != Access::read);
  }
  return scatters && inputs <= max_inputs_ahead && count_flops(to.kernel.values()) >= min_flops_ahead;
}

void emit_whole_vectors(const Transfers& to) {
  Code& code = to.code;
  const bool gathers_ahead = gains_by_gathering_ahead(to);
  const auto gather_at = [&](const char* position) {
    code.open("");
    code.line("const long ahead = {};", position);
    name_elements(to, "ahead");
    emit_gathers(to);
    code.close();
  };
  code.open("if (end - first >= LANES)");
  code.line("const long count = LANES;");
  emit_lane_totals(to);
  if (gathers_ahead) gather_at("first");
  code.open("for (; end - first >= LANES; first += LANES)");
  name_elements(to, "first");
  if (!gathers_ahead) emit_gathers(to);
  compute(to);
  if (gathers_ahead) gather_at("end - first >= 2 * LANES ? first + LANES : first");
  emit_scatters(to);
  code.close();
  emit_fold_of_lane_totals(to);
  code.close();
}

void emit_any_vectors(const Transfers& to) {
  to.code.open("while (first < end)");
  to.code.line("long count = end - first < LANES ? end - first : LANES;");
  shorten_to_distinct_targets(to);
  shorten_to_group(to);
  name_elements(to, "first");
  emit_gathers(to);

  if (const auto within = WithinElements::of(to.kernel, to.bindings, to.frame.lanes())) {
    within->emit(to, prefetching(to));
  } else {
    compute(to);
    emit_scatters(to);
  }
  to.code.line("first += count;");
  to.code.close();
}

}  // namespace

EmittedLoop emit_loop(const std::string& name, const Kernel& kernel, const Bindings& bindings, const Target& target) {
  Frame frame(target.lanes);
  Code code(1);
  code.line("long first = begin;");
  const Transfers any{code, frame, kernel, bindings, false};
  emit_input_arrays(any);
  if (deserves_second_copy(kernel, bindings)) emit_whole_vectors({code, frame, kernel, bindings, true});
  emit_any_vectors(any);
  const bool has_runs = bindings.layers || bindings.run_length;
  return {(has_runs ? column_prelude() : "") + frame.function(name, code), frame.scratch_bytes(), frame.table_values()};
}

}  // namespace weft::kernels
