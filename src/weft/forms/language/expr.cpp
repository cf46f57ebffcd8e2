#include <weft/forms/language/expr.hpp>

#include <weft/base/fail.hpp>
#include <weft/forms/language/calculus.hpp>
#include <weft/forms/language/entrywise.hpp>
#include <weft/forms/language/tensor_algebra.hpp>
#include <weft/kernels/algebra.hpp>

namespace weft {
namespace {

using kernels::Op;

std::optional<FunctionSpace> common_space(const std::optional<FunctionSpace>& a, const std::optional<FunctionSpace>& b,
                                          const char* role) {
  if (a && b && *a != *b) {
    fail("{} functions of two spaces meet in one expression, {} and {}; for several fields use a mixed space and split",
         role, to_string(a->element()), to_string(b->element()));
  }
  return a ? a : b;
}

// A plain 0 may stand for a tensor, as the start of a sum.
Expr add_or_subtract(Op op, const Expr& a, const Expr& b) {
  const auto is_plain_zero = [](const Expr& e) { return e.rank() == 0 && e.entries()[0].is(0) && !e.scope().mesh; };
  if (!is_plain_zero(a) && !is_plain_zero(b)) require_same_shape(op == Op::add ? "a + b" : "a - b", a, b);
  return entrywise(op, {a, b});
}

Expr part_of(const Expr& whole, int first_entry, const Shape& shape) {
  const auto first = whole.entries().begin() + first_entry;
  return {shape, {first, first + entry_count(shape)}, whole.scope()};
}

}  // namespace

Scope merged(const Scope& a, const Scope& b) {
  if (a.mesh && b.mesh && *a.mesh != *b.mesh) fail("two different meshes meet in one expression or form");
  return {a.mesh ? a.mesh : b.mesh, common_space(a.test, b.test, "test"), common_space(a.trial, b.trial, "trial")};
}

Expr::Expr(double value) : Expr({}, {kernels::literal(value)}, {}) {}

Expr::Expr(Shape shape, std::vector<kernels::Node> entries, Scope scope, std::vector<Shape> fields) {
  invariant(std::ssize(entries) == entry_count(shape), "an expression has as many entries as its shape says");
  for (const kernels::Node& entry : entries) {
    if ((entry.arities() & kernels::arity::nonlinear) == 0) continue;
    fail(
        "an expression must be linear in its test and trial functions: neither can be multiplied by itself, divided "
        "by, compared or passed to a maths function. The unknown of a nonlinear problem is a Function");
  }
  state_ =
      std::make_shared<const State>(State{std::move(shape), std::move(entries), std::move(scope), std::move(fields)});
}

Expr Expr::operator[](int index) const {
  if (rank() == 0 || index < 0 || index >= shape()[0]) {
    fail("an expression of shape {} has no entry [{}]", to_string(shape()), index);
  }
  const Shape rest(shape().begin() + 1, shape().end());
  return part_of(*this, index * entry_count(rest), rest);
}

Expr Expr::dx(int axis) const { return nabla_grad(*this)[axis]; }

Expr operator+(const Expr& a, const Expr& b) { return add_or_subtract(Op::add, a, b); }
Expr operator-(const Expr& a, const Expr& b) { return add_or_subtract(Op::subtract, a, b); }
Expr operator-(const Expr& a) { return entrywise(Op::negate, {a}); }

Expr operator*(const Expr& a, const Expr& b) {
  if (a.rank() == 0 || b.rank() == 0) return entrywise(Op::multiply, {a, b});
  if (a.rank() == 2 && b.rank() <= 2 && a.shape()[1] == b.shape()[0]) return dot(a, b);
  fail("a * b cannot multiply the shapes {} and {}; inner, dot and outer say which indices to contract",
       to_string(a.shape()), to_string(b.shape()));
}

Expr operator/(const Expr& a, const Expr& scalar) {
  require_scalar("the divisor of a / b", scalar);
  return entrywise(Op::divide, {a, scalar});
}

std::vector<Expr> split(const Expr& whole, int count) {
  std::vector<Expr> parts;
  int first_entry = 0;
  for (const Shape& shape : whole.fields()) {
    parts.push_back(part_of(whole, first_entry, shape));
    first_entry += entry_count(shape);
  }
  if (whole.rank() == 0) parts.push_back(whole);
  for (int k = 0; whole.fields().empty() && whole.rank() > 0 && k < whole.shape()[0]; ++k) parts.push_back(whole[k]);
  if (std::ssize(parts) != count)
    fail("split was asked for {} parts of an expression that has {}", count, parts.size());
  return parts;
}

}  // namespace weft
