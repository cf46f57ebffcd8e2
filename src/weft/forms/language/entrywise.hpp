#pragma once

#include <weft/forms/language/expr.hpp>

#include <string_view>
#include <vector>

// What the language's operations share. `operation` names the user's call in errors.
namespace weft {

void require_scalar(std::string_view operation, const Expr& a);
void require_same_shape(std::string_view operation, const Expr& a, const Expr& b);

/// Applies `op` entry by entry. Each operand is a scalar, which is repeated, or has the result's shape.
Expr entrywise(kernels::Op op, const std::vector<Expr>& operands);

}  // namespace weft
