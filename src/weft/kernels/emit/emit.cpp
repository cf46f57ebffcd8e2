#include <weft/kernels/emit/emit.hpp>

#include <weft/kernels/emit/body.hpp>
#include <weft/kernels/emit/transfers.hpp>
#include <weft/kernels/emit/values.hpp>

namespace weft::kernels {

EmittedLoop emit_loop(const std::string& name, const Kernel& kernel, const Bindings& bindings, const Target& target) {
  Frame frame(target.lanes);
  Code code(1);
  code.open("for (long first = begin; first < end; first += LANES)");
  code.line("const long count = end - first < LANES ? end - first : LANES;");
  for (int argument = 0; argument < std::ssize(kernel.parameters); ++argument) {
    const Parameter& parameter = kernel.parameters[argument];
    if (parameter.access == Access::read) continue;
    frame.declare_array(code, fmt::format("out{}", argument), c_type(parameter.type, true), parameter.size);
  }
  emit_gathers(code, frame, kernel, bindings);
  emit_body(code, frame, kernel, bindings);
  emit_scatters(code, frame, kernel, bindings);
  code.close();
  return {frame.function(name, code), frame.scratch_bytes()};
}

}  // namespace weft::kernels
