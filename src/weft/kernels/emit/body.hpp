#pragma once

#include <weft/kernels/emit/binding.hpp>
#include <weft/kernels/emit/frame.hpp>
#include <weft/kernels/kernel.hpp>

#include <functional>

namespace weft::kernels {

/// Writes one of some parts of a job that is spread over the trips of a kernel's busiest loop.
using SideJob = std::function<void(const std::string& part, int parts)>;

/// Writes the computation for one vector of elements. It reads parameter k from the array `in<k>`, or from its
/// pointer if it is a global, and leaves its results in `out<k>`.
void emit_body(Code& code, Frame& frame, const Kernel& kernel, const Bindings& bindings, const SideJob& side_job);

}  // namespace weft::kernels
