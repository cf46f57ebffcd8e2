// Each entry of an inverse Jacobian holds one over the determinant. Carried outwards through products and sums, that
// factor is applied once, meets the determinant of the measure, and takes the division off the critical path.
#include <weft/kernels/passes/passes.hpp>

#include <weft/kernels/algebra.hpp>
#include <weft/kernels/cost.hpp>
#include <weft/kernels/traversal.hpp>

namespace weft::kernels {
namespace {

// A value as a product whose further factors are still to be applied.
struct Deferred {
  Node core;
  std::vector<Node> factors;
};

class DeterminantDeferrer {
 public:
  explicit DeterminantDeferrer(const std::vector<Node>& roots) : uses_(use_counts(roots)) {
    const std::vector<Node> order = post_order(roots);
    for (const Node& node : order) {
      if (node->op == Op::abs) sizes_.emplace(node.operand(0), node);
    }
    for (const Node& node : order) known_.emplace(node, from_operands(node));
  }

  Node value(const Node& node) const { return applied(known_.at(node)); }

 private:
  // Only of these is it known that their squares stay in range.
  bool is_reciprocal(const Node& node) const {
    return node->op == Op::divide && node.operand(0).is(1) && sizes_.contains(node.operand(1));
  }

  Node applied(Deferred value) const {
    std::vector<Node>& factors = value.factors;
    const auto reciprocal = std::ranges::find_if(factors, [&](const Node& factor) { return is_reciprocal(factor); });
    if (reciprocal != factors.end() && std::ranges::count(factors, *reciprocal) == 2) {
      const Node size = sizes_.at(reciprocal->operand(1));
      if (const auto place = std::ranges::find(factors, size); place != factors.end()) {
        *place = pointwise(Op::abs, {*reciprocal});
        std::erase(factors, Node(*reciprocal));
      }
    }
    Node product = literal(1);
    for (const Node& factor : factors) product = product * factor;
    return factors.empty() ? value.core : value.core * product;
  }

  Deferred product(const Node& a, const Node& b) const {
    Deferred left = known_.at(a), right = known_.at(b);
    // A factor that many share, such as the measure, joins the others.
    for (const bool swapped : {false, true}) {
      const Node &own = swapped ? b : a, &shared = swapped ? a : b;
      Deferred result = known_.at(own);
      const Node factor = known_.at(shared).core;
      if (result.factors.empty() || !known_.at(shared).factors.empty() || uses_.at(own) > 1 || uses_.at(shared) < 2 ||
          result.factors.size() > 6)
        continue;
      const std::vector<Node> parts = factor->op == Op::multiply ? factor->operands : std::vector{factor};
      result.factors.insert(result.factors.end(), parts.begin(), parts.end());
      return result;
    }
    const auto reciprocals = [&](const Deferred& value) {
      return std::ranges::count_if(value.factors, [&](const Node& factor) { return is_reciprocal(factor); });
    };
    if (reciprocals(left) + reciprocals(right) > 2) return {applied(left) * applied(right)};
    left.factors.insert(left.factors.end(), right.factors.begin(), right.factors.end());
    return {left.core * right.core, left.factors};
  }

  Deferred total(Op op, Deferred left, Deferred right) const {
    std::vector<Node> common;
    std::erase_if(left.factors, [&](const Node& factor) {
      const auto twin = std::ranges::find(right.factors, factor);
      if (twin == right.factors.end()) return false;
      common.push_back(factor);
      right.factors.erase(twin);
      return true;
    });
    return {pointwise(op, {applied(left), applied(right)}), common};
  }

  Deferred from_operands(const Node& node) const {
    if (is_reciprocal(node) && value(node.operand(1)) == node.operand(1)) return {literal(1), {node}};
    if (node->op == Op::multiply) return product(node.operand(0), node.operand(1));
    if (node->op == Op::add || node->op == Op::subtract)
      return total(node->op, known_.at(node.operand(0)), known_.at(node.operand(1)));
    if (node->op == Op::negate) return {-known_.at(node.operand(0)).core, known_.at(node.operand(0)).factors};
    std::vector<Node> operands = node->operands;
    for (Node& operand : operands) operand = value(operand);
    return {rebuilt(node, std::move(operands))};
  }

  NodeMap<int> uses_;
  NodeMap<Node> sizes_;  // by determinant
  NodeMap<Deferred> known_;
};

}  // namespace

Kernel defer_determinants(const Kernel& kernel) {
  std::vector<Node> values = kernel.values();
  const DeterminantDeferrer deferrer(values);
  for (Node& value : values) value = deferrer.value(value);
  return count_flops(values) < count_flops(kernel.values()) ? kernel.with_values(values) : kernel;
}

}  // namespace weft::kernels
