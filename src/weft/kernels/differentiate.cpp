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
  const Node zero = literal(0), one = literal(1);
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
    case Op::erf:
      return literal(2 * std::numbers::inv_sqrtpi) * call(Op::exp, -(x * x));
    case Op::abs:
      return select(less(zero, x), one, select(less(x, zero), -one, zero));
    default:
      return zero;
  }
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
      return x(1) * pointwise(Op::power, {x(0), x(1) - literal(1)}) * d[0] + f * call(Op::log, x(0)) * d[1];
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
