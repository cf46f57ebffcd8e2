#include <weft/kernels/passes/passes.hpp>

#include <weft/kernels/algebra.hpp>
#include <weft/kernels/traversal.hpp>

#include <cmath>

// The scheduler computes each node outside the loops that it does not vary in, so it is enough to make such nodes.
// Sums of terms keep their order: regrouping (x - x0) + dx would lose digits that the user meant to keep.
namespace weft::kernels {
namespace {

// The factors of a product, down to those whose values are needed elsewhere too.
std::vector<Node> factors_of(const Node& product, const NodeMap<int>& uses) {
  std::vector<Node> factors;
  for (std::vector<Node> pending{product}; !pending.empty();) {
    const Node node = pending.back();
    pending.pop_back();
    if (node->op == Op::multiply && (node == product || uses.at(node) == 1)) {
      pending.insert(pending.end(), node->operands.rbegin(), node->operands.rend());
    } else {
      factors.push_back(node);
    }
  }
  return factors;
}

// Those that factors_of() looks through. Regrouping each of them too would take quadratic time.
NodeSet partial_products(const std::vector<Node>& roots, const NodeMap<int>& uses) {
  NodeSet parts;
  for (const Node& node : post_order(roots)) {
    for (const Node& operand : node->operands) {
      if (node->op == Op::multiply && operand->op == Op::multiply && uses.at(operand) == 1) parts.insert(operand);
    }
  }
  return parts;
}

// Folding those of f * 1e-200 * f * 1e-200 would give zero, however large f is.
bool literals_fold_in_range(const std::vector<Node>& factors, ScalarType type) {
  double product = 1;
  for (const Node& factor : factors) {
    if (factor->op != Op::literal) continue;
    product = rounded(product * factor->value, type);
    if (!std::isnormal(product)) return false;
  }
  return true;
}

// Multiplies literals first, and then what varies least.
Node product_by_rate(std::vector<Node> factors, ScalarType type) {
  std::ranges::stable_sort(
      factors, {}, [](const Node& factor) { return factor->op == Op::literal ? 0 : volume(factor.free_indices()); });
  Node product = literal(1, type);
  for (const Node& factor : factors) product = product * factor;
  return product;
}

std::vector<Node> with_shared_reciprocals(const std::vector<Node>& roots) {
  NodeMap<int> divisions_by;
  for (const Node& node : post_order(roots)) {
    if (node->op == Op::divide) ++divisions_by[node.operand(1)];
  }
  return rewrite(roots, [&](const Node& node, std::vector<Node> operands) {
    if (node->op != Op::divide || node->type == ScalarType::int32) return rebuilt(node, std::move(operands));
    const bool repeats = divisions_by.at(node.operand(1)) > 1 || operands[1].free_indices() != node.free_indices();
    return repeats ? operands[0] * (literal(1, node->type) / operands[1]) : operands[0] / operands[1];
  });
}

}  // namespace

Kernel hoist_invariants(const Kernel& kernel) {
  const std::vector<Node> roots = with_shared_reciprocals(kernel.values());
  const NodeMap<int> uses = use_counts(roots);
  const NodeSet parts = partial_products(roots, uses);

  NodeMap<Node> regrouped;
  const auto regrouped_factors = [&](const Node& product) {
    std::vector<Node> factors = factors_of(product, uses);
    for (Node& factor : factors) factor = regrouped.at(factor);
    return factors;
  };
  const auto regroup = [&](const Node& node, std::vector<Node> operands) {
    const bool is_sum = node->op == Op::sum;
    if (!is_sum && (node->op != Op::multiply || parts.contains(node))) return rebuilt(node, std::move(operands));
    std::vector<Node> factors = regrouped_factors(is_sum ? node.operand(0) : node);
    if (!literals_fold_in_range(factors, node->type)) return rebuilt(node, std::move(operands));
    if (!is_sum) return product_by_rate(std::move(factors), node->type);
    std::vector<Node> inside, outside;
    for (const Node& factor : factors) {
      (factor.depends_on(node.summed_index()) ? inside : outside).push_back(factor);
    }
    if (outside.empty()) return rebuilt(node, std::move(operands));
    outside.push_back(sum(node.summed_index(), product_by_rate(inside, node->type)));
    return product_by_rate(outside, node->type);
  };
  return kernel.with_values(rewrite(roots, [&](const Node& node, std::vector<Node> operands) {
    return regrouped.emplace(node, regroup(node, std::move(operands))).first->second;
  }));
}

}  // namespace weft::kernels
