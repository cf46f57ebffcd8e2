#include <weft/kernels/differentiate.hpp>

#include <weft/kernels/algebra.hpp>
#include <weft/kernels/traversal.hpp>

#include <numbers>

namespace weft::kernels {
namespace {

Node call(Op op, const Node& x) { return pointwise(op, {x}); }
Node less(const Node& a, const Node& b) { return pointwise(Op::less, {a, b}); }

// The derivative of f, a function of one variable, at its operand.
Node slope(const Node& f) {
  const Node& x = f.operand(0);
  const Node one = literal(1);
  switch (f->op) {
    case Op::sqrt:
      return literal(0.5) / f;
    case Op::exp:
      return f;
    case Op::log:
      return one / x;
    case Op::sin:
      return call(Op::cos, x);
    case Op::cos:
      return -call(Op::sin, x);
    case Op::tan:
      return one + f * f;
    case Op::asin:
      return one / call(Op::sqrt, one - x * x);
    case Op::acos:
      return -(one / call(Op::sqrt, one - x * x));
    case Op::atan:
      return one / (one + x * x);
    case Op::sinh:
      return call(Op::cosh, x);
    case Op::cosh:
      return call(Op::sinh, x);
    case Op::tanh:
      return one - f * f;
    case Op::cbrt:
      return f / (literal(3) * x);
    case Op::log2:
      return literal(std::numbers::log2e) / x;
    case Op::log10:
      return literal(std::numbers::log10e) / x;
    case Op::log1p:
      return one / (one + x);
    case Op::expm1:
      return f + one;
    case Op::erf:
      return literal(2 * std::numbers::inv_sqrtpi) * call(Op::exp, -(x * x));
    default:
      return literal(0);
  }
}

Node is_zero(const Node& x) { return pointwise(Op::equal, {x, literal(0)}); }

// At a base of zero, these two would multiply zero by infinity.
Node slope_by_base(const Node& power) {
  const Node &base = power.operand(0), &exponent = power.operand(1);
  const Node usual = exponent * pointwise(Op::power, {base, exponent - literal(1)});
  return select(is_zero(exponent), select(is_zero(base), literal(0), usual), usual);
}

Node slope_by_exponent(const Node& power) {
  return select(is_zero(power), literal(0), power * call(Op::log, power.operand(0)));
}

// Multiplies within the branches of selections, so that an infinite slope does no harm in one whose derivative is zero:
// sqrt(max(u, 0)) is flat wherever u is negative.
Node times_each_branch(const Node& factor, const Node& derivative) {
  const auto selects = [](const Node& node) { return node->op == Op::select; };
  if (!selects(derivative)) return factor * derivative;
  const auto rule = [&](const Node& node, const std::vector<Node>& done) {
    const auto branch = [&](int k) { return selects(node.operand(k)) ? done[k] : factor * done[k]; };
    return select(node.operand(0), branch(1), branch(2));
  };
  return rewrite({&derivative, 1}, rule, selects).front();
}

Node chain_rule(const Node& f, const std::vector<Node>& d) {
  const auto x = [&](int position) -> const Node& { return f.operand(position); };
  switch (f->op) {
    case Op::label:
      return d[0];
    case Op::sum:
      return sum(f.summed_index(), d[0]);
    case Op::add:
    case Op::subtract:
    case Op::negate:
      return pointwise(f->op, d);
    case Op::multiply:
      return x(0) == x(1) ? (x(0) + x(0)) * d[0] : d[0] * x(1) + x(0) * d[1];
    case Op::divide:
      return (d[0] - f * d[1]) / x(1);
    case Op::power:
      return times_each_branch(slope_by_base(f), d[0]) + slope_by_exponent(f) * d[1];
    case Op::sqrt:
      return times_each_branch(slope(f), d[0]);
    case Op::abs:
      return select(less(literal(0), x(0)), d[0], select(less(x(0), literal(0)), -d[0], literal(0)));
    case Op::atan2:
      return (x(1) * d[0] - x(0) * d[1]) / (x(0) * x(0) + x(1) * x(1));
    case Op::min:
      return select(less(x(0), x(1)), d[0], d[1]);
    case Op::max:
      return select(less(x(1), x(0)), d[0], d[1]);
    case Op::select:
      return select(x(0), d[1], d[2]);
    default:
      return slope(f) * d[0];
  }
}

}  // namespace

std::vector<Node> differentiate(std::span<const Node> roots, const Seed& seed) {
  return rewrite(roots, [&](const Node& node, const std::vector<Node>& derivatives) {
    if (is_leaf(node) || node->op == Op::label) {
      if (const auto given = seed(node)) return *given;
    }
    const bool constant = std::ranges::all_of(derivatives, [](const Node& derivative) { return derivative.is(0); });
    return constant ? literal(0) : chain_rule(node, derivatives);
  });
}

}  // namespace weft::kernels
