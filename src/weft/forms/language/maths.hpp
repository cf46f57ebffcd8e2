#pragma once

#include <weft/forms/language/expr.hpp>

#include <cstdlib>

namespace weft {

/// Of a scalar; `pow(a, 2)` of a tensor is `inner(a, a)`.
Expr pow(const Expr& base, const Expr& exponent);

/// Entry by entry.
Expr abs(const Expr& a);
// Without this, `abs(x[0] - 0.5)` in a user's callable would find C's abs(int), and silently truncate.
using std::abs;

// Of scalars.
Expr sqrt(const Expr& a);
Expr exp(const Expr& a);
Expr ln(const Expr& a);
Expr sin(const Expr& a);
Expr cos(const Expr& a);
Expr tan(const Expr& a);
Expr asin(const Expr& a);
Expr acos(const Expr& a);
Expr atan(const Expr& a);
Expr atan2(const Expr& y, const Expr& x);
Expr sinh(const Expr& a);
Expr cosh(const Expr& a);
Expr tanh(const Expr& a);
Expr erf(const Expr& a);
Expr sign(const Expr& a);
Expr min_value(const Expr& a, const Expr& b);
Expr max_value(const Expr& a, const Expr& b);

/// A comparison of scalars that is decided point by point. It does not convert to bool: use conditional().
struct Condition {
  Expr truth;
};

Condition operator<(const Expr& a, const Expr& b);
Condition operator<=(const Expr& a, const Expr& b);
Condition operator>(const Expr& a, const Expr& b);
Condition operator>=(const Expr& a, const Expr& b);
Condition eq(const Expr& a, const Expr& b);
Condition ne(const Expr& a, const Expr& b);
Condition operator&&(const Condition& a, const Condition& b);
Condition operator||(const Condition& a, const Condition& b);
Condition operator!(const Condition& a);

/// A NaN in the branch that is not taken does no harm.
Expr conditional(const Condition& condition, const Expr& if_true, const Expr& if_false);

}  // namespace weft
