#pragma once

#include <weft/forms/language/expr.hpp>

namespace weft {

/// `grad(u)[i][j]` is the derivative of `u[i]` along axis j, and div contracts the last index.
Expr grad(const Expr& a);
Expr div(const Expr& a);

/// The same with the derivative's index first.
Expr nabla_grad(const Expr& a);
Expr nabla_div(const Expr& a);

/// In 2D the curl of a vector is a scalar, and that of a scalar a vector.
Expr curl(const Expr& a);

/// Marks an expression as something to differentiate by.
Expr variable(const Expr& a);

/// The derivative by a variable(), Function, Constant or coordinate, with the shape of `a` followed by that of `by`.
Expr diff(const Expr& a, const Expr& by);

}  // namespace weft
