#include <weft/stencils/expr.hpp>

#include <weft/base/fail.hpp>
#include <weft/stencils/data/field.hpp>
#include <weft/stencils/data/series.hpp>
#include <weft/stencils/language/symbol.hpp>

#include <cmath>

namespace weft::stencils {
namespace {

using kernels::Op;

Expr unary(Op op, const Expr& a) { return {kernels::pointwise(op, {a.node()}), a.grid()}; }

Expr binary(Op op, const Expr& a, const Expr& b) {
  return {kernels::pointwise(op, {a.node(), b.node()}), common_grid(a.grid(), b.grid())};
}

void check_difference(int order, const Difference& how) {
  constexpr int most = kernels::max_stencil_reach;
  if (order < 1 || order > most) fail("the order of a derivative is from 1 to {}, not {}", most, order);
  if (how.fd_order < 0 || how.fd_order > most) fail("fd_order is from 1 to {}, not {}", most, how.fd_order);
  if (!(std::abs(how.x0) <= most) || 2 * how.x0 != std::round(2 * how.x0)) {
    fail("x0 is in cells and must be a multiple of 0.5 within {} of 0, not {}", most, how.x0);
  }
  if (!how.weights.empty() && how.fd_order != 0) fail("give a derivative its weights or its fd_order, not both");
  for (const double weight : how.weights) {
    if (!std::isfinite(weight)) fail("a derivative cannot have the weight {}", weight);
  }
}

Node constant_symbol(const std::shared_ptr<double>& value) {
  const auto symbol = std::make_shared<Symbol>(Symbol::Kind::constant);
  symbol->constant = value;
  return kernels::symbol(symbol, 0);
}

}  // namespace

Expr::Expr(double value) : node_(kernels::literal(value)) {}

Constant::Constant(const std::shared_ptr<double>& value) : Expr(constant_symbol(value), std::nullopt), value_(value) {}

const Grid& Expr::required_grid() const {
  if (!grid_) fail("an expression without a function or a coordinate has no derivatives or neighbours");
  return *grid_;
}

Expr Expr::diff(int axis, int order, const Difference& how) const {
  required_grid().state().inner_axis(axis);
  check_difference(order, how);
  const auto derivative = std::make_shared<Derivative>();
  derivative->axis = axis;
  derivative->order = order;
  derivative->how = how;
  return {kernels::label(derivative, node_), grid_};
}

Expr Expr::laplace(const Difference& how) const {
  Expr sum;
  for (int axis = 0; axis < required_grid().dimension(); ++axis) sum += diff(axis, 2, how);
  return sum;
}

Expr Expr::shift(const std::vector<int>& points) const {
  const auto neighbour = std::make_shared<Derivative>();
  neighbour->shift = required_grid().state().inner(points, 0);
  kernels::neighbour(0, neighbour->shift);  // refuses one that is too far away
  return neighbour->shift == Shift{} ? *this : Expr(kernels::label(neighbour, node_), grid_);
}

Expr Expr::stepped(int steps) const {
  bool has_time = false;
  const auto rule = [&](const Node& node, std::vector<Node> operands) {
    const auto symbol = Symbol::of(node);
    if (!symbol) return kernels::rebuilt(node, std::move(operands));
    if (symbol->series) fail("'{}' can only be used at the present time step", symbol->series->name);
    const bool is_time = symbol->kind == Symbol::Kind::time;
    if (!is_time && !(symbol->field && symbol->field->time_order > 0)) return node;
    has_time = true;
    return is_time ? node + kernels::literal(steps) * grid_->dt().node()
                   : kernels::symbol(symbol, node->number + steps);
  };
  const Node result = kernels::rewrite({&node_, 1}, rule)[0];
  if (!has_time) fail("an expression without a TimeFunction has no other time levels, and no derivative in time");
  return {result, grid_};
}

Expr Expr::dt() const { return (forward() - *this) / required_grid().dt(); }
Expr Expr::dtl() const { return (*this - backward()) / required_grid().dt(); }
Expr Expr::dtc() const { return (forward() - backward()) / (2 * required_grid().dt()); }
Expr Expr::dt2() const { return (forward() - 2 * *this + backward()) / (required_grid().dt() * required_grid().dt()); }

Expr operator+(const Expr& a, const Expr& b) { return binary(Op::add, a, b); }
Expr operator-(const Expr& a, const Expr& b) { return binary(Op::subtract, a, b); }
Expr operator*(const Expr& a, const Expr& b) { return binary(Op::multiply, a, b); }
Expr operator/(const Expr& a, const Expr& b) { return binary(Op::divide, a, b); }
Expr operator-(const Expr& a) { return unary(Op::negate, a); }

// It stays a power until the pass of that name.
Expr pow(const Expr& base, const Expr& exponent) {
  if (base.node()->op == Op::literal) return binary(Op::power, base, exponent);
  return {kernels::as_written(Op::power, {base.node(), exponent.node()}), common_grid(base.grid(), exponent.grid())};
}

Expr abs(const Expr& a) { return unary(Op::abs, a); }
Expr sqrt(const Expr& a) { return unary(Op::sqrt, a); }
Expr exp(const Expr& a) { return unary(Op::exp, a); }
Expr log(const Expr& a) { return unary(Op::log, a); }
Expr sin(const Expr& a) { return unary(Op::sin, a); }
Expr cos(const Expr& a) { return unary(Op::cos, a); }
Expr tan(const Expr& a) { return unary(Op::tan, a); }
Expr atan(const Expr& a) { return unary(Op::atan, a); }
Expr tanh(const Expr& a) { return unary(Op::tanh, a); }
Expr floor(const Expr& a) { return unary(Op::floor, a); }
Expr min(const Expr& a, const Expr& b) { return binary(Op::min, a, b); }
Expr max(const Expr& a, const Expr& b) { return binary(Op::max, a, b); }

Condition operator<(const Expr& a, const Expr& b) { return {binary(Op::less, a, b)}; }
Condition operator<=(const Expr& a, const Expr& b) { return {binary(Op::less_equal, a, b)}; }
Condition operator&&(const Condition& a, const Condition& b) { return {binary(Op::logical_and, a.truth, b.truth)}; }
Condition operator||(const Condition& a, const Condition& b) { return {binary(Op::logical_or, a.truth, b.truth)}; }
Condition operator!(const Condition& a) { return {unary(Op::logical_not, a.truth)}; }

Expr conditional(const Condition& condition, const Expr& if_true, const Expr& if_false) {
  return {kernels::select(condition.truth.node(), if_true.node(), if_false.node()),
          common_grid(condition.truth.grid(), common_grid(if_true.grid(), if_false.grid()))};
}

}  // namespace weft::stencils
