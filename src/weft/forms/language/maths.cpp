#include <weft/forms/language/maths.hpp>

#include <weft/forms/language/entrywise.hpp>
#include <weft/forms/language/tensor_algebra.hpp>

#include <limits>

namespace weft {
namespace {

using kernels::Op;

Expr of_scalars(std::string_view name, Op op, const std::vector<Expr>& operands) {
  for (const Expr& operand : operands) require_scalar(name, operand);
  return entrywise(op, operands);
}

}  // namespace

Expr pow(const Expr& base, const Expr& exponent) {
  if (base.rank() > 0 && exponent.rank() == 0 && exponent.entries()[0].is(2)) return inner(base, base);
  return of_scalars("pow", Op::power, {base, exponent});
}

Expr abs(const Expr& a) { return entrywise(Op::abs, {a}); }
Expr sqrt(const Expr& a) { return of_scalars("sqrt", Op::sqrt, {a}); }
Expr exp(const Expr& a) { return of_scalars("exp", Op::exp, {a}); }
Expr ln(const Expr& a) { return of_scalars("ln", Op::log, {a}); }
Expr sin(const Expr& a) { return of_scalars("sin", Op::sin, {a}); }
Expr cos(const Expr& a) { return of_scalars("cos", Op::cos, {a}); }
Expr tan(const Expr& a) { return of_scalars("tan", Op::tan, {a}); }
Expr asin(const Expr& a) { return of_scalars("asin", Op::asin, {a}); }
Expr acos(const Expr& a) { return of_scalars("acos", Op::acos, {a}); }
Expr atan(const Expr& a) { return of_scalars("atan", Op::atan, {a}); }
Expr atan2(const Expr& y, const Expr& x) { return of_scalars("atan2", Op::atan2, {y, x}); }
Expr sinh(const Expr& a) { return of_scalars("sinh", Op::sinh, {a}); }
Expr cosh(const Expr& a) { return of_scalars("cosh", Op::cosh, {a}); }
Expr tanh(const Expr& a) { return of_scalars("tanh", Op::tanh, {a}); }
Expr erf(const Expr& a) { return of_scalars("erf", Op::erf, {a}); }
Expr min_value(const Expr& a, const Expr& b) { return of_scalars("min_value", Op::min, {a, b}); }
Expr max_value(const Expr& a, const Expr& b) { return of_scalars("max_value", Op::max, {a, b}); }

Expr sign(const Expr& a) {
  require_scalar("sign", a);
  const Expr nan_if_nan = conditional(eq(a, 0), 0, std::numeric_limits<double>::quiet_NaN());
  return conditional(a > 0, 1, conditional(a < 0, -1, nan_if_nan));
}

Condition operator<(const Expr& a, const Expr& b) { return {of_scalars("a < b", Op::less, {a, b})}; }
Condition operator<=(const Expr& a, const Expr& b) { return {of_scalars("a <= b", Op::less_equal, {a, b})}; }
Condition operator>(const Expr& a, const Expr& b) { return {of_scalars("a > b", Op::less, {b, a})}; }
Condition operator>=(const Expr& a, const Expr& b) { return {of_scalars("a >= b", Op::less_equal, {b, a})}; }
Condition eq(const Expr& a, const Expr& b) { return {of_scalars("eq", Op::equal, {a, b})}; }
Condition ne(const Expr& a, const Expr& b) { return {of_scalars("ne", Op::not_equal, {a, b})}; }
Condition operator&&(const Condition& a, const Condition& b) {
  return {entrywise(Op::logical_and, {a.truth, b.truth})};
}
Condition operator||(const Condition& a, const Condition& b) { return {entrywise(Op::logical_or, {a.truth, b.truth})}; }
Condition operator!(const Condition& a) { return {entrywise(Op::logical_not, {a.truth})}; }

Expr conditional(const Condition& condition, const Expr& if_true, const Expr& if_false) {
  require_same_shape("conditional", if_true, if_false);
  return entrywise(Op::select, {condition.truth, if_true, if_false});
}

}  // namespace weft
