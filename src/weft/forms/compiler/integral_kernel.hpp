#pragma once

#include <weft/forms/compiler/kernel_interface.hpp>

#include <vector>

namespace weft {

/// The kernel that adds up the integrals of an interface's expressions, each by a rule of its own degree. The result
/// is an element scalar, vector or matrix, as `arity` says.
op2::IrKernel integral_kernel(const KernelInterface& interface, int arity, const std::vector<int>& degrees,
                              Optimisation level);

}  // namespace weft
