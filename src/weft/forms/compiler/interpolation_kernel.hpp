#pragma once

#include <weft/forms/compiler/kernel_interface.hpp>

namespace weft {

/// The kernel that writes or adds an interface's expressions, one for each component of `target`, to a cell's unknowns.
op2::IrKernel cell_interpolation_kernel(const KernelInterface& interface, const FunctionSpace& target,
                                        kernels::Access access);

/// The same for one node, given expressions without derivatives.
op2::IrKernel node_interpolation_kernel(const KernelInterface& interface, const FunctionSpace& target);

}  // namespace weft
