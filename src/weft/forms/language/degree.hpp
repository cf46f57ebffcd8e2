#pragma once

#include <weft/forms/language/form.hpp>

namespace weft {

/// The polynomial degree of an expression on a straight cell. For other functions it is UFL's guess: a quotient counts
/// as a product, and a maths function adds 2.
int estimate_degree(const kernels::Node& expression, const Scope& scope);

/// The degree that the measure gives, or else the estimate.
int quadrature_degree(const Integral& integral, const Scope& scope);

}  // namespace weft
