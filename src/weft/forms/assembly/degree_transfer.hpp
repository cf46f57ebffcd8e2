#pragma once

#include <weft/forms/spaces/function_space.hpp>
#include <weft/op2/ir_kernel.hpp>

#include <span>
#include <vector>

namespace weft {

/// The matrix P that writes a function of a Lagrange field in one of a higher degree, with the same mesh and shape. It
/// is applied cell by cell and never stored. Its calls are collective, and take this rank's own unknowns.
class DegreeTransfer {
 public:
  DegreeTransfer(const FunctionSpace& coarse, const FunctionSpace& fine);

  /// These overwrite their last argument, with a product by P and by its transpose. They take the `skipped` coarse
  /// unknowns out of P.
  void prolong(std::span<const double> coarse, std::span<const std::int32_t> skipped, std::span<double> fine) const;
  void restrict(std::span<const double> fine, std::span<const std::int32_t> skipped, std::span<double> coarse) const;

 private:
  op2::Dat<double> coarse_, fine_;
  std::vector<double> shares_;  // of each fine node: one over the number of cells round it
  std::vector<op2::KernelLoop> prolongation_, restriction_;
};

}  // namespace weft
