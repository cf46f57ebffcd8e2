#pragma once

#include <weft/forms/language/expr.hpp>

// The two values that an expression has on an interior facet, as in `u('+')` and `u('-')`.
namespace weft {

/// Their mean, and the first less the second.
Expr avg(const Expr& a);
Expr jump(const Expr& a);

/// The sum over both sides of `a * n` for a scalar, and of `dot(a, n)` otherwise.
Expr jump(const Expr& a, const Expr& n);

}  // namespace weft
