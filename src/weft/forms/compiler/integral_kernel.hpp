#pragma once

#include <weft/forms/compiler/kernel_interface.hpp>
#include <weft/forms/language/degree.hpp>

#include <vector>

namespace weft {

enum class TensorPart : std::uint8_t { whole, diagonal };

/// The kernel that adds up the integrals of an interface's expressions, each by a rule of its own degree. The result
/// is an element scalar, vector or matrix, as `arity` says, or a matrix's diagonal. Where the two cells of a facet
/// share unknowns, that needs a last expression without a degree: a function whose unknowns all differ.
op2::IrKernel integral_kernel(const KernelInterface& interface, int arity, const std::vector<RuleDegrees>& degrees,
                              Optimisation level, TensorPart part, const Derivation& derivation = {});

}  // namespace weft
