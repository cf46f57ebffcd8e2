#pragma once

#include <weft/kernels/emit/binding.hpp>
#include <weft/kernels/emit/frame.hpp>
#include <weft/kernels/emit/schedule.hpp>

#include <functional>
#include <map>

namespace weft::kernels {

/// Work that is mixed into a kernel's, so that it overlaps with it.
struct SideJobs {
  /// Writes one of some parts of a job, in each trip of the busiest loop.
  std::function<void(const std::string& part, int parts)> in_parts = [](const std::string&, int) {};
  /// Writes the next share of a job that is spread thinly over the whole kernel.
  std::function<void(double share)> in_shares = [](double) {};
};

/// Indices that count whole vectors along the rows of one element's tensor, and how many entries those rows have.
using VectorLoops = std::map<Index, int>;

/// Writes the computation for one vector of elements. It reads parameter k from the array `in<k>`, or from its
/// pointer if it is a global, and leaves its results in `out<k>`. With `vector_loops` it is for one element, whose
/// inputs are scalars and whose results go to the array `tensor`.
void emit_body(Code& code, Frame& frame, const Kernel& kernel, const Bindings& bindings, const SideJobs& side_jobs,
               const VectorLoops& vector_loops = {});

/// Writes statements for one thread of a device, with the same arrays. `globals` has the pointer of each parameter that
/// is one.
void emit_statements(Code& code, Frame& frame, const Kernel& kernel, const std::map<int, int>& globals,
                     const std::vector<Statement>& statements);

}  // namespace weft::kernels
