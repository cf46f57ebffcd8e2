#include <weft/kernels/emit/emit.hpp>

#include <weft/kernels/cost.hpp>
#include <weft/kernels/emit/body.hpp>
#include <weft/kernels/emit/transfers.hpp>
#include <weft/kernels/emit/values.hpp>

namespace weft::kernels {
namespace {

// Moving data takes most of a small kernel's time, so it gets a second copy, for vectors whose lanes are all in use.
constexpr std::int64_t max_doubled_size = 500;
constexpr int max_doubled_results = 64;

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
         std::ranges::none_of(bindings.parameters, is_matrix) && shared_updates(kernel, bindings).empty();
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

void emit_vector_loop(const Transfers& to) {
  Code& code = to.code;
  if (to.all_lanes) {
    code.open("while (end - first >= LANES)");
    code.line("const long count = LANES;");
  } else {
    code.open("while (first < end)");
    code.line("long count = end - first < LANES ? end - first : LANES;");
    shorten_to_distinct_targets(to);
  }
  for (int lane = 0; lane < to.frame.lanes(); ++lane) {
    // Spare lanes repeat the first element, so they compute nothing harmful.
    code.line("const long e{} = {};", lane, to.element_at(fmt::format("count > {0} ? first + {0} : first", lane)));
  }
  for (int argument = 0; argument < std::ssize(to.kernel.parameters); ++argument) {
    const Parameter& parameter = to.kernel.parameters[argument];
    if (parameter.access == Access::read) continue;
    to.frame.declare_array(code, fmt::format("out{}", argument), c_type(parameter.type, true), parameter.size);
  }
  emit_gathers(to);
  emit_body(code, to.frame, to.kernel, to.bindings);
  emit_scatters(to);
  code.line("first += count;");
  code.close();
}

}  // namespace

EmittedLoop emit_loop(const std::string& name, const Kernel& kernel, const Bindings& bindings, const Target& target) {
  Frame frame(target.lanes);
  Code code(1);
  code.line("long first = begin;");
  if (deserves_second_copy(kernel, bindings)) {
    const Transfers whole_vectors{code, frame, kernel, bindings, true};
    emit_lane_totals(whole_vectors);
    emit_vector_loop(whole_vectors);
    emit_fold_of_lane_totals(whole_vectors);
  }
  emit_vector_loop({code, frame, kernel, bindings, false});
  return {frame.function(name, code), frame.scratch_bytes()};
}

}  // namespace weft::kernels
