#include <weft/forms/language/degree.hpp>

#include <weft/forms/language/source.hpp>
#include <weft/kernels/traversal.hpp>

#include <cmath>

namespace weft {
namespace {

using kernels::Node;
using kernels::Op;

constexpr int saturated_degree = 1'000'000;  // far beyond any rule, and far from overflow

bool is_natural_number(const Node& node) {
  return node->op == Op::literal && node->value > 0 && std::fmod(node->value, 1) == 0;
}

int degree_from_operands(const Node& node, const Scope& scope, const kernels::NodeMap<int>& degrees) {
  if (const auto terminal = Terminal::of(node)) {
    const auto element = element_of(*terminal, scope);
    return element ? std::max(0, element->degree - terminal->order()) : 0;
  }
  int largest = 0, total = 0;
  for (const Node& operand : node->operands) {
    largest = std::max(largest, degrees.at(operand));
    total += degrees.at(operand);
  }
  if (node->op == Op::multiply || node->op == Op::divide) return std::min(total, saturated_degree);
  if (node->op == Op::power && is_natural_number(node.operand(1))) {
    return static_cast<int>(std::min<double>(largest * node.operand(1)->value, saturated_degree));
  }
  if (node->op >= Op::power && node->op <= Op::erf) return largest == 0 ? 0 : largest + 2;
  return yields_boolean(node->op) ? 0 : largest;
}

}  // namespace

int estimate_degree(const Node& expression, const Scope& scope) {
  kernels::NodeMap<int> degrees;
  for (const Node& node : kernels::post_order({&expression, 1}))
    degrees[node] = degree_from_operands(node, scope, degrees);
  return degrees.at(expression);
}

int quadrature_degree(const Integral& integral, const Scope& scope) {
  if (integral.measure.given_degree) return *integral.measure.given_degree;
  return std::min(estimate_degree(integral.integrand, scope), integral.sufficient_degree.value_or(saturated_degree));
}

}  // namespace weft
