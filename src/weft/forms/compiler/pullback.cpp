#include <weft/forms/compiler/pullback.hpp>

#include <weft/base/fail.hpp>
#include <weft/forms/language/maths.hpp>
#include <weft/forms/language/tensor_algebra.hpp>
#include <weft/kernels/algebra.hpp>
#include <weft/kernels/differentiate.hpp>

namespace weft {
namespace {

using Kind = Source::Kind;
using kernels::Node;

Expr jacobian(int dimension) {
  std::vector<Node> entries;
  entries.reserve(dimension * dimension);
  for (int k = 0; k < dimension * dimension; ++k) {
    entries.push_back(
        Terminal{Source::shared(Kind::coordinate), k / dimension, {}, true}.differentiated(k % dimension).node());
  }
  return {{dimension, dimension}, entries, {}};
}

// Minus the gradient of the barycentric coordinate that vanishes on the facet. Its length is the facet's size over
// that of the unit simplex.
Expr reference_normal(CellType cell, const Node& facet) {
  const int dim = dimension(cell);
  std::vector<Node> entries;
  for (int axis = 0; axis < dim; ++axis) {
    std::vector<double> by_facet;
    for (const std::vector<int>& vertices : entity_vertices(cell, dim - 1)) {
      by_facet.push_back(vertices[0] != 0 ? 1 : std::ranges::count(vertices, axis + 1) == 0 ? -1 : 0);
    }
    entries.push_back(kernels::sliced_table(by_facet, {}, facet));
  }
  return {{dim}, entries, {}};
}

}  // namespace

Pullback::Pullback(CellType cell, const Scope& scope, const std::optional<Node>& facet)
    : scope_(scope),
      dimension_(dimension(cell)),
      inverse_jacobian_(inv(jacobian(dimension_))),
      scale_(abs(det(jacobian(dimension_))).entries()[0]) {
  if (!facet) return;
  const Expr outward = dot(reference_normal(cell, *facet), inverse_jacobian_);  // Nanson's formula
  const Expr length = sqrt(inner(outward, outward));
  normal_ = outward / length;
  scale_ = scale_ * length.entries()[0];
}

std::vector<Node> Pullback::operator()(std::span<const Node> roots) const {
  return kernels::rewrite(roots, [&](const Node& node, std::vector<Node> operands) {
    if (node->op == kernels::Op::label) return operands[0];
    const auto terminal = Terminal::of(node);
    return terminal ? pulled_back(*terminal) : rebuilt(node, std::move(operands));
  });
}

Node Pullback::reference_derivative(const Node& expression, int axis) const {
  const auto seed = [&](const Node& node) -> std::optional<Node> {
    const auto terminal = Terminal::of(node);
    if (!terminal || terminal->order() == element_of(*terminal, scope_)->degree) return std::nullopt;
    return terminal->differentiated(axis).node();
  };
  return kernels::differentiate({&expression, 1}, seed).front();
}

Node Pullback::pulled_back(const Terminal& terminal) const {
  if (terminal.source->kind == Kind::constant) return terminal.node();
  if (terminal.source->kind == Kind::normal) {
    if (!normal_) fail("FacetNormal has a value only in integrals over facets");
    return normal_->entries()[terminal.component];
  }
  Node value = Terminal{terminal.source, terminal.component, {}, true}.node();
  for (int axis = 0; axis < dimension_; ++axis) {
    for (int order = 0; order < terminal.derivative[axis]; ++order) {
      Node derivative = kernels::literal(0);
      for (int r = 0; r < dimension_; ++r) {
        derivative += inverse_jacobian_.entries()[r * dimension_ + axis] * reference_derivative(value, r);
      }
      value = derivative;
    }
  }
  return value;
}

}  // namespace weft
