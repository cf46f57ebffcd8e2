#include <weft/forms/compiler/pullback.hpp>

#include <weft/forms/language/maths.hpp>
#include <weft/forms/language/tensor_algebra.hpp>
#include <weft/kernels/algebra.hpp>
#include <weft/kernels/differentiate.hpp>

namespace weft {
namespace {

using Kind = Source::Kind;
using kernels::Node;

constexpr std::array simplex_sizes{1.0, 1.0, 1.0 / 2, 1.0 / 6};

// Minus the gradient of the barycentric coordinate that vanishes on the facet. Its length is the facet's size over
// that of the unit simplex.
Expr reference_normal(const KernelInterface& interface) {
  const int dim = dimension(interface.cell());
  std::vector<Node> entries;
  for (int axis = 0; axis < dim; ++axis) {
    std::vector<double> by_facet;
    for (const int facet : interface.local_facets(Side::plus)) {
      const std::vector<int>& vertices = entity_vertices(interface.cell(), dim - 1)[facet];
      by_facet.push_back(vertices[0] != 0 ? 1 : std::ranges::count(vertices, axis + 1) == 0 ? -1 : 0);
    }
    entries.push_back(kernels::sliced_table(by_facet, {}, *interface.facet()));
  }
  return {{dim}, entries, {}};
}

Expr longest_edge(CellType cell, const Expr& jacobian) {
  const auto corner = [&](int vertex) { return vertex == 0 ? Expr() : transpose(jacobian)[vertex - 1]; };
  std::optional<Expr> square;
  for (const std::vector<int>& ends : entity_vertices(cell, 1)) {
    const Expr edge = corner(ends[1]) - corner(ends[0]);
    square = square ? max_value(*square, inner(edge, edge)) : inner(edge, edge);
  }
  return sqrt(*square);
}

}  // namespace

// The determinant keeps its sign: neighbouring cells agree on the direction of a facet, not on which side is outside.
Expr piola_map(Family family, const Expr& jacobian) {
  return family == Family::nedelec ? transpose(inv(jacobian)) : jacobian / det(jacobian);
}

Pullback::Pullback(const KernelInterface& interface)
    : scope_(interface.scope()),
      cell_(interface.cell()),
      dimension_(dimension(cell_)),
      scale_(abs(det(jacobian(Side::none))).entries()[0]),
      inverses_{inv(jacobian(Side::none))} {
  if (interface.cell_count() == 2) inverses_.push_back(inv(jacobian(Side::minus)));
  if (!interface.facet()) return;
  const Expr outward = dot(reference_normal(interface), inverses_[0]);  // Nanson's formula
  const Expr length = sqrt(inner(outward, outward));
  normal_ = outward / length;
  scale_ = scale_ * length.entries()[0];
}

Expr Pullback::jacobian(Side side) const {
  std::vector<Node> entries;
  entries.reserve(dimension_ * dimension_);
  for (int k = 0; k < dimension_ * dimension_; ++k) {
    entries.push_back(Terminal{Source::shared(Kind::coordinate), k / dimension_, {}, true, side}
                          .differentiated(k % dimension_)
                          .node());
  }
  return {{dimension_, dimension_}, entries, {}};
}

std::vector<Node> Pullback::operator()(std::span<const Node> roots) const {
  return kernels::rewrite(roots, [&](const Node& node, std::vector<Node> operands) {
    if (node->op == kernels::Op::label) return operands[0];
    const auto terminal = Terminal::of(node);
    return terminal ? pulled_back(*terminal) : rebuilt(node, std::move(operands));
  });
}

std::vector<Node> Pullback::to_reference(Family family, std::span<const Node> vector) const {
  const Expr forward = jacobian(Side::none), physical({dimension_}, {vector.begin(), vector.end()}, {});
  return dot(physical, family == Family::nedelec ? forward : cofac(forward)).entries();
}

Node Pullback::reference_derivative(const Node& expression, int axis) const {
  const auto seed = [&](const Node& node) -> std::optional<Node> {
    const auto terminal = Terminal::of(node);
    if (!terminal || terminal->order() == element_of(*terminal, scope_)->degree) return std::nullopt;
    return terminal->differentiated(axis).node();
  };
  return kernels::differentiate({&expression, 1}, seed).front();
}

Node Pullback::shape_value(const Terminal& terminal) const {
  switch (terminal.source->kind) {
    case Kind::normal:
      return (terminal.side == Side::minus ? -*normal_ : *normal_).entries()[terminal.component];
    case Kind::facet_area:
      return kernels::literal(simplex_sizes[dimension_ - 1]) * scale_;
    case Kind::cell_volume:
      return (simplex_sizes[dimension_] * abs(det(jacobian(terminal.side)))).entries()[0];
    default:
      return longest_edge(cell_, jacobian(terminal.side)).entries()[0];
  }
}

Node Pullback::undifferentiated(const Terminal& terminal) const {
  const auto on_reference_cell = [&](int component) {
    return Terminal{terminal.source, component, {}, true, terminal.side}.node();
  };
  const ScalarElement element = *element_of(terminal, scope_);
  if (element.is_nodal()) return on_reference_cell(terminal.component);
  const Expr row = piola_map(element.family, jacobian(terminal.side))[element.axis];
  Node value = kernels::literal(0);
  for (int r = 0; r < dimension_; ++r)
    value += row.entries()[r] * on_reference_cell(terminal.component - element.axis + r);
  return value;
}

Node Pullback::pulled_back(Terminal terminal) const {
  // Both cells give the same position, and one is cheaper than two.
  if (terminal.side == Side::plus || terminal.source->kind == Kind::coordinate) terminal.side = Side::none;
  if (terminal.source->kind == Kind::constant) return terminal.node();
  if (terminal.source->is_shape()) return shape_value(terminal);
  Node value = undifferentiated(terminal);
  const Expr& inverse = inverses_[terminal.side == Side::minus ? 1 : 0];
  for (int axis = 0; axis < dimension_; ++axis) {
    for (int order = 0; order < terminal.derivative[axis]; ++order) {
      Node derivative = kernels::literal(0);
      for (int r = 0; r < dimension_; ++r)
        derivative += inverse.entries()[r * dimension_ + axis] * reference_derivative(value, r);
      value = derivative;
    }
  }
  return value;
}

}  // namespace weft
