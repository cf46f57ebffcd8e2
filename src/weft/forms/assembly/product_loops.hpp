#pragma once

#include <weft/forms/assembly/element_store.hpp>
#include <weft/forms/assembly/form_loops.hpp>
#include <weft/forms/assembly/form_operator.hpp>

namespace weft {

/// The share of some cells or facets in the products with a bilinear form. All calls are collective.
struct ProductLoop {
  /// Fills the store, which there must be, from the form's current values.
  op2::KernelLoop preparation(WideData& wide) const;

  /// Only element matrices can be `transposed`; an action is made from the adjoint instead.
  op2::KernelLoop product(const Function& x, const Vector& result, bool transposed, WideData& wide) const;

  struct Stored {
    op2::IrKernel prepare;
    ElementStore values;
  };

  FormLoop loop;
  std::optional<op2::Dat<double>> placeholder;  ///< stands for the factor in an action; element matrices have none
  std::optional<Stored> stored;
};

std::vector<ProductLoop> product_loops(const Form& bilinear, Evaluation evaluation);

/// Throws if a product would overwrite its own factor.
void require_apart(const Function& factor, const Vector& result);

}  // namespace weft
