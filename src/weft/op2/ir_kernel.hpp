#pragma once

#include <weft/kernels/kernel.hpp>
#include <weft/kernels/optimisation.hpp>
#include <weft/op2/loop.hpp>

#include <functional>
#include <memory>
#include <span>
#include <string>

namespace weft::op2 {

/// A kernel in the IR. It is optimised once, and compiled for each way in which loops bind its parameters.
class IrKernel {
 public:
  IrKernel(kernels::Kernel definition, Optimisation level);

  /// The same for a definition that `key` identifies in any run, so that the disk cache can spare making it.
  IrKernel(const std::string& key, const std::function<kernels::Kernel()>& define, Optimisation level);

  /// Per element, after optimisation.
  std::int64_t flops() const { return flops_by_pass().back(); }

  /// The same before it, and after each pass.
  const std::vector<std::int64_t>& flops_by_pass() const;

  struct State;
  State& state() const { return *state_; }

 private:
  std::shared_ptr<State> state_;
};

struct KernelLoop {
  IrKernel kernel;
  Loop loop;
};

/// Queues loops that have one element in each SIMD lane. Collective.
void par_loops(std::span<const KernelLoop> loops);

/// The C code that those loops run, unless they are fused.
std::string generated_code(std::span<const KernelLoop> loops);

}  // namespace weft::op2
