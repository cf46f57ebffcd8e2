#include <weft/kernels/emit/interleaved.hpp>

#include <weft/kernels/emit/usage.hpp>

#include <cmath>

namespace weft::kernels {
namespace {

std::string slot_of(const Transfers& to, int argument) {
  return to.target_of(std::get<DatBinding>(to.bindings.parameters[argument]).map, to.element_at("first"), "0");
}

std::string first_value_of(const Transfers& to, int argument) {
  const Parameter& parameter = to.kernel.parameters[argument];
  const int pointer = std::get<DatBinding>(to.bindings.parameters[argument]).pointer;
  return fmt::format("({0} + ({1} & -LANES) * {2} + ({1} & (LANES - 1)))",
                     to.frame.pointer(pointer, c_name(parameter.type)), slot_of(to, argument), parameter.size);
}

}  // namespace

bool has_interleaved(const Kernel& kernel) {
  return std::ranges::any_of(kernel.parameters, &Parameter::is_interleaved);
}

void shorten_to_group(const Transfers& to) {
  for (int k = 0; k < std::ssize(to.kernel.parameters); ++k) {
    if (!to.kernel.parameters[k].is_interleaved) continue;
    to.code.line("if (count > {0}) count = {0};", fmt::format("LANES - ({} & (LANES - 1))", slot_of(to, k)));
  }
}

void emit_interleaved_input(const Transfers& to, int argument) {
  const Parameter& parameter = to.kernel.parameters[argument];
  to.code.line("const {0}{1}* const in{2} = (const {0}{1}*){3};", c_name(parameter.type), to.frame.lanes(), argument,
               first_value_of(to, argument));
  // Far enough to hide the memory's latency also behind a short kernel.
  constexpr int least_lead = 64;
  to.code.line("const char* ahead{0} = (const char*)(in{0} + {1});", argument, std::max(parameter.size, least_lead));
}

void emit_interleaved_prefetches(const Transfers& to, double share) {
  constexpr int line_bytes = 64;
  for (const auto loaded = loaded_entries(to.kernel); const Parameter& parameter : to.kernel.parameters) {
    const auto argument = &parameter - to.kernel.parameters.data();
    if (!parameter.is_interleaved || used_count(loaded[argument]) == 0) continue;
    const auto bytes = static_cast<int>(
        std::ceil(share * parameter.size * to.frame.lanes() * static_cast<double>(byte_size(parameter.type))));
    to.code.line("#pragma GCC unroll 16");
    to.code.line("for (long k = 0; k < {}; k += {}) __builtin_prefetch(ahead{} + k, 0, 0);", bytes, line_bytes,
                 argument);
    to.code.line("ahead{} += {};", argument, bytes);
  }
}

void emit_interleaved_output(const Transfers& to, int argument, int begin, int end) {
  const char* type = c_name(to.kernel.parameters[argument].type);
  const std::string each = fmt::format("for (long k = {}; k < {}; ++k)", begin, end);
  to.code.open("");
  to.code.line("{}* const r = {};", type, first_value_of(to, argument));
  to.code.line("if (count == LANES) {} *({}{}*)(r + k * LANES) = out{}[k];", each, type, to.frame.lanes(), argument);
  to.code.line("else {} for (long l = 0; l < count; ++l) r[k * LANES + l] = out{}[k][l];", each, argument);
  to.code.close();
}

}  // namespace weft::kernels
