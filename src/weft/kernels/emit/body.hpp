#pragma once

#include <weft/kernels/emit/binding.hpp>
#include <weft/kernels/emit/frame.hpp>
#include <weft/kernels/kernel.hpp>

#include <functional>

namespace weft::kernels {

/// Work that is mixed into a kernel's, so that it overlaps with it.
struct SideJobs {
  /// Writes one of some parts of a job, in each trip of the busiest loop.
  std::function<void(const std::string& part, int parts)> in_parts;
  /// Writes the next share of a job that is spread thinly over the whole kernel.
  std::function<void(double share)> in_shares;
};

/// Writes the computation for one vector of elements. It reads parameter k from the array `in<k>`, or from its
/// pointer if it is a global, and leaves its results in `out<k>`.
void emit_body(Code& code, Frame& frame, const Kernel& kernel, const Bindings& bindings, const SideJobs& side_jobs);

}  // namespace weft::kernels
