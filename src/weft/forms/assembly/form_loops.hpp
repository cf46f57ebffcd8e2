#pragma once

#include <weft/forms/assembly/wide_data.hpp>
#include <weft/forms/compiler/integral_kernel.hpp>
#include <weft/forms/language/form.hpp>

namespace weft {

/// A kernel for some of a form's integrals, and cells or facets that it visits.
struct FormLoop {
  /// The argument for the unknowns of a space. Collective.
  op2::Arg arg(op2::Access access, const op2::Dat<double>& dat, const Layout& layout, WideData& wide) const;

  /// The loop that adds into `result`. Collective.
  op2::KernelLoop into(const op2::Arg& result, WideData& wide) const;

  KernelInterface interface;
  op2::IrKernel kernel;
  std::vector<RuleDegrees> degrees;  ///< of each expression's rule
  std::string name;
  op2::Subset elements;
  std::vector<FacetView> views;
  std::optional<int> pairing;  ///< of interior facets
};

/// Made on first use, and kept by the form. Collective.
const std::vector<FormLoop>& loops_of(const Form& form, Optimisation level, TensorPart part = TensorPart::whole);

}  // namespace weft
