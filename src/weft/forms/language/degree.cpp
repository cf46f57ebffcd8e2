#include <weft/forms/language/degree.hpp>

#include <weft/base/fail.hpp>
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

// Each derivative lowers the degree by `loss`.
int degree_from_operands(const Node& node, const Scope& scope, int loss, const kernels::NodeMap<int>& degrees) {
  if (const auto terminal = Terminal::of(node)) {
    const auto element = element_of(*terminal, scope);
    const bool is_normal =
        terminal->source->kind == Source::Kind::normal || terminal->source->kind == Source::Kind::cell_normal;
    return element     ? std::max(0, element->degree - loss * terminal->order())
           : is_normal ? scope.mesh->geometry_degree() - 1
                       : 0;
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

int degree_with_loss(const Node& expression, const Scope& scope, int loss) {
  kernels::NodeMap<int> degrees;
  for (const Node& node : kernels::post_order({&expression, 1}))
    degrees[node] = degree_from_operands(node, scope, loss, degrees);
  return degrees.at(expression);
}

bool has_only_simplices(const Scope& scope) {
  return !scope.mesh || std::ranges::all_of(scope.mesh->blocks(), is_simplex, &CellBlock::type);
}

// A polynomial in space loses the geometry's degree with each derivative, and gains that of the Jacobian's determinant.
int degree_on_bent_cells(const Integral& integral, const Scope& scope) {
  const Mesh& mesh = *scope.mesh;
  const int k = mesh.geometry_degree(), dim = mesh.dimension() - (integral.measure.region == Region::cells ? 0 : 1);
  const int determinant = std::max(0, has_only_simplices(scope) ? dim * (k - 1) : dim * k - 1);
  const bool has_root = determinant > 0 && dim < mesh.geometric_dimension();
  return degree_with_loss(integral.integrand, scope, k) + determinant + (has_root ? 2 : 0);
}

}  // namespace

// A product of simplices has a degree for each, and a derivative lowers only one of them.
int estimate_degree(const Node& expression, const Scope& scope) {
  return degree_with_loss(expression, scope, has_only_simplices(scope) ? 1 : 0);
}

std::optional<int> required_degree(const Node& integrand, const Scope& scope) {
  std::optional<int> degree;
  for (const Node& node : kernels::post_order({&integrand, 1})) {
    const auto terminal = Terminal::of(node);
    const auto element = terminal ? element_of(*terminal, scope) : std::nullopt;
    if (!element || element->family != Family::quadrature) continue;
    if (degree && degree != element->degree)
      fail("one integral cannot hold both Quadrature({}) and Quadrature({})", *degree, element->degree);
    degree = element->degree;
  }
  return degree;
}

int quadrature_degree(const Integral& integral, const Scope& scope) {
  const std::optional<int> given = integral.measure.given_degree, required = required_degree(integral.integrand, scope);
  if (given && required && given != required)
    fail("an integral that holds Quadrature({}) cannot have the degree {}", *required, *given);
  if (given || required) return given ? *given : *required;
  int estimate = estimate_degree(integral.integrand, scope);
  if (scope.mesh && !scope.mesh->is_affine()) estimate = std::max(estimate, degree_on_bent_cells(integral, scope));
  return std::min(estimate, integral.sufficient_degree.value_or(saturated_degree));
}

}  // namespace weft
