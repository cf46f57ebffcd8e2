#pragma once

#include <weft/forms/language/form.hpp>

namespace weft {

/// The polynomial degree of an expression on an affine cell. For other functions it is UFL's guess: a quotient counts
/// as a product, and a maths function adds 2.
int estimate_degree(const kernels::Node& expression, const Scope& scope);

/// That of the Quadrature elements in an integrand, if there are any.
std::optional<int> required_degree(const kernels::Node& integrand, const Scope& scope);

/// The degree that the measure gives or the integrand requires, or else an estimate that allows for the cells' shapes.
int quadrature_degree(const Integral& integral, const Scope& scope);

/// Those of a rule across the columns of an extruded mesh, and along them. On any other mesh they are equal.
struct RuleDegrees {
  int horizontal, vertical;
};

/// The quadrature_degree(), lowered in a direction where the elements have a lower degree, or where that is still
/// exact. Collective.
RuleDegrees rule_degrees(const Integral& integral, const Scope& scope);

}  // namespace weft
