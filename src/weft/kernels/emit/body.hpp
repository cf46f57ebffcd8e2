#pragma once

#include <weft/kernels/emit/binding.hpp>
#include <weft/kernels/emit/frame.hpp>
#include <weft/kernels/kernel.hpp>

namespace weft::kernels {

/// Writes the computation for one vector of elements. It reads parameter k from the array `in<k>`, or from its
/// pointer if it is a global, and leaves its results in `out<k>`.
void emit_body(Code& code, Frame& frame, const Kernel& kernel, const Bindings& bindings);

}  // namespace weft::kernels
