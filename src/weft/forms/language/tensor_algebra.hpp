#pragma once

#include <weft/forms/language/expr.hpp>

#include <initializer_list>
#include <vector>

namespace weft {

Expr as_vector(const std::vector<Expr>& components);
Expr as_matrix(const std::vector<std::vector<Expr>>& rows);

/// Stacks expressions of one shape along a new first axis.
Expr as_tensor(const std::vector<Expr>& slices);

Expr Identity(int size);

/// Contracts all indices.
Expr inner(const Expr& a, const Expr& b);
/// Contracts the last index of `a` with the first of `b`.
Expr dot(const Expr& a, const Expr& b);
Expr outer(const Expr& a, const Expr& b);
Expr cross(const Expr& a, const Expr& b);
/// A vector of two components, turned a quarter anticlockwise.
Expr perp(const Expr& vector);

/// The Euclidean or Frobenius norm. Unlike that of `sqrt(inner(a, a))`, its derivative is 0 and not NaN at zero.
Expr magnitude(const Expr& a);

Expr transpose(const Expr& matrix);
Expr tr(const Expr& matrix);
Expr sym(const Expr& matrix);
Expr skew(const Expr& matrix);
Expr dev(const Expr& matrix);
Expr det(const Expr& matrix);
Expr cofac(const Expr& matrix);
Expr inv(const Expr& matrix);

}  // namespace weft
