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

// The factor of an element whose degree counts; null for the whole.
using Factor = ScalarElement (ScalarElement::*)() const;

// Each derivative lowers the degree by `loss`.
int degree_from_operands(const Node& node, const Scope& scope, int loss, Factor factor,
                         const kernels::NodeMap<int>& degrees) {
  if (const auto terminal = Terminal::of(node)) {
    const auto element = element_of(*terminal, scope);
    const bool is_normal =
        terminal->source->kind == Source::Kind::normal || terminal->source->kind == Source::Kind::cell_normal;
    return element
               ? std::max(0, (factor != nullptr ? (*element.*factor)() : *element).degree - loss * terminal->order())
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

int degree_with_loss(const Node& expression, const Scope& scope, int loss, Factor factor) {
  kernels::NodeMap<int> degrees;
  for (const Node& node : kernels::post_order({&expression, 1}))
    degrees[node] = degree_from_operands(node, scope, loss, factor, degrees);
  return degrees.at(expression);
}

bool has_only_simplices(const Scope& scope) {
  return !scope.mesh || std::ranges::all_of(scope.mesh->blocks(), is_simplex, &CellBlock::type);
}

// A polynomial in space loses the geometry's degree with each derivative, and gains that of the Jacobian's determinant.
int degree_on_bent_cells(const Integral& integral, const Scope& scope, Factor factor) {
  const Mesh& mesh = *scope.mesh;
  const int k = mesh.geometry_degree(), dim = mesh.dimension() - (integral.measure.region == Region::cells ? 0 : 1);
  const int determinant = std::max(0, has_only_simplices(scope) ? dim * (k - 1) : dim * k - 1);
  const bool has_root = determinant > 0 && dim < mesh.geometric_dimension();
  return degree_with_loss(integral.integrand, scope, k, factor) + determinant + (has_root ? 2 : 0);
}

// A product of simplices has a degree for each, and a derivative lowers only one of them.
int degree_on_affine_cells(const Node& expression, const Scope& scope, Factor factor) {
  return degree_with_loss(expression, scope, has_only_simplices(scope) ? 1 : 0, factor);
}

int estimated_rule(const Integral& integral, const Scope& scope, Factor factor) {
  int estimate = degree_on_affine_cells(integral.integrand, scope, factor);
  if (scope.mesh && !scope.mesh->is_affine())
    estimate = std::max(estimate, degree_on_bent_cells(integral, scope, factor));
  return std::min(estimate, integral.sufficient_degree.value_or(saturated_degree));
}

// Along an upright column with straight edges, the Jacobian's determinant and the sides' normals are constant. Its
// inverse is linear, but only where it multiplies a vertical derivative, which has one degree less. So this is exact.
// It is saturated for what is no polynomial.
int degree_up_a_column(const Node& expression, const Scope& scope) {
  const int axis = scope.mesh->dimension() - 1;
  kernels::NodeMap<int> degrees;
  for (const Node& node : kernels::post_order({&expression, 1})) {
    int degree = degree_from_operands(node, scope, 0, &ScalarElement::vertical, degrees);
    const auto varies = [&](const Node& operand) { return degrees.at(operand) > 0; };
    if (const auto terminal = Terminal::of(node)) {
      const bool is_level = terminal->source->kind == Source::Kind::coordinate && terminal->component != axis;
      degree = is_level ? 0 : std::max(0, degree - terminal->derivative[axis]);
    } else if (node->op == Op::divide || node->op == Op::select) {
      if (varies(node.operand(node->op == Op::divide ? 1 : 0))) degree = saturated_degree;
    } else if (node->op > Op::negate && !(node->op == Op::power && is_natural_number(node.operand(1)))) {
      if (std::ranges::any_of(node->operands, varies)) degree = saturated_degree;
    }
    degrees[node] = degree;
  }
  return degrees.at(expression);
}

// Whether a function stands in a denominator or under a maths function, where differentiating raises the estimate.
// So does a Constant there, if it is joined with something that varies in space.
bool is_guessed_in_an_input(const Node& expression) {
  constexpr int input = 1, varying = 2, both = input | varying;
  kernels::NodeMap<int> contents;
  for (const Node& node : kernels::post_order({&expression, 1})) {
    int held = 0;
    if (const auto terminal = Terminal::of(node))
      held = terminal->source->dat ? both : terminal->source->values ? input : varying;
    for (const Node& operand : node->operands) held |= contents.at(operand);
    const bool is_maths =
        node->op == Op::power ? !is_natural_number(node.operand(1)) : node->op > Op::power && node->op <= Op::erf;
    if (node->op == Op::divide ? contents.at(node.operand(1)) == both : is_maths && held == both) return true;
    contents[node] = held;
  }
  return false;
}

}  // namespace

int estimate_degree(const Node& expression, const Scope& scope) {
  return degree_on_affine_cells(expression, scope, nullptr);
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
  return estimated_rule(integral, scope, nullptr);
}

RuleDegrees rule_degrees(const Integral& integral, const Scope& scope) {
  const Mesh& mesh = *scope.mesh;
  const int whole = quadrature_degree(integral, scope);
  RuleDegrees degrees{whole, whole};
  if (mesh.base() == nullptr || required_degree(integral.integrand, scope)) return degrees;
  // A derivative inherits only the whole degree, and must get the rule of its form to be exact.
  if (!integral.measure.given_degree && !is_guessed_in_an_input(integral.integrand))
    degrees = {estimated_rule(integral, scope, &ScalarElement::horizontal),
               estimated_rule(integral, scope, &ScalarElement::vertical)};
  if (mesh.geometry_degree() == 1 && mesh.dimension() == mesh.geometric_dimension() && mesh.is_upright())
    degrees.vertical = std::min(degrees.vertical, degree_up_a_column(integral.integrand, scope));
  return degrees;
}

}  // namespace weft
