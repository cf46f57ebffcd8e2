#pragma once

#include <weft/kernels/emit/body.hpp>
#include <weft/kernels/emit/transfers.hpp>
#include <weft/kernels/split_invariants.hpp>

#include <optional>

namespace weft::kernels {

/// A matrix's kernel in two halves, for when the tensors of a whole vector of elements would not fit into the cache.
/// What is the same for all entries still has an element in each lane. Then the elements take turns, with vectors along
/// the rows of their tensors, and tables that are padded and aligned to match.
class WithinElements {
 public:
  /// None unless that should be faster.
  static std::optional<WithinElements> of(const Kernel& kernel, const Bindings& bindings, int lanes);

  /// Computes and scatters, after the gathers.
  void emit(const Transfers& transfers, const SideJobs& side_jobs) const;

 private:
  SplitKernel halves_;
  VectorLoops loops_;
};

}  // namespace weft::kernels
