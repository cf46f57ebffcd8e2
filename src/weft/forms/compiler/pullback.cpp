#include <weft/forms/compiler/pullback.hpp>

#include <weft/forms/compiler/tabulator.hpp>
#include <weft/forms/language/maths.hpp>
#include <weft/forms/language/tensor_algebra.hpp>
#include <weft/kernels/algebra.hpp>
#include <weft/kernels/differentiate.hpp>
#include <weft/kernels/traversal.hpp>
#include <weft/mesh/geometry_element.hpp>

namespace weft {
namespace {

using Kind = Source::Kind;
using kernels::Node;

Expr scalar_expr(const Node& node) { return {{}, {node}, {}}; }
Expr length_of(const Expr& vector) { return sqrt(inner(vector, vector)); }

}  // namespace

// The Jacobian is that of the base, bordered by a last row with the slopes and the thickness of the layer.
Pullback::Geometry Pullback::upright_geometry(const Expr& jacobian) {
  const int n = jacobian.shape()[0] - 1;
  std::vector<Node> across, whole = jacobian.entries(), inverse(whole.size(), kernels::literal(0));
  for (int k = 0; k < n * n; ++k) across.push_back(whole[k / n * (n + 1) + k % n]);
  const Expr base({n, n}, across, {}), base_inverse = inv(base), thickness = jacobian[n][n], thinness = 1 / thickness;
  const Expr slopes = dot(Expr({n}, {whole.end() - n - 1, whole.end() - 1}, {}), base_inverse);
  for (int i = 0; i < n; ++i) {
    whole[i * (n + 1) + n] = kernels::literal(0);
    std::ranges::copy(base_inverse[i].entries(), &inverse[i * (n + 1)]);
    inverse[n * (n + 1) + i] = (-slopes[i] * thinness).entries()[0];
  }
  inverse.back() = thinness.entries()[0];
  return {{jacobian.shape(), whole, {}},
          {jacobian.shape(), inverse, {}},
          det(base) * thickness,
          abs(det(base)) * thickness};
}

Pullback::Geometry Pullback::geometry_of(const KernelInterface& interface, Side side) {
  const int rows = interface.scope().mesh->geometric_dimension(), columns = dimension(interface.cell());
  std::vector<Node> entries;
  entries.reserve(rows * columns);
  for (int k = 0; k < rows * columns; ++k)
    entries.push_back(
        Terminal{Source::shared(Kind::coordinate), k / columns, {}, true, side}.differentiated(k % columns).node());
  const Expr jacobian({rows, columns}, entries, {});
  if (rows == columns && interface.is_upright()) return upright_geometry(jacobian);
  if (rows == columns) return {jacobian, inv(jacobian), det(jacobian), abs(det(jacobian))};
  const Expr tangents = transpose(jacobian), a = tangents[0];
  if (columns == 1) return {jacobian, tangents / inner(a, a), length_of(a), abs(length_of(a))};
  // Through the metric tensor, a thin cell would lose twice as many digits.
  const Expr b = tangents[1], normal = cross(a, b);
  return {jacobian, as_tensor({cross(b, normal), cross(normal, a)}) / inner(normal, normal), length_of(normal),
          abs(length_of(normal))};
}

Pullback::Pullback(const KernelInterface& interface)
    : interface_(interface),
      mesh_(*interface.scope().mesh),
      is_embedded_(mesh_.dimension() < mesh_.geometric_dimension()),
      geometries_{geometry_of(interface, Side::none)},
      scale_(geometries_[0].volume.entries()[0]) {
  if (interface.sides().size() == 2) geometries_.push_back(geometry_of(interface, Side::minus));
  if (interface.is_on_facets()) scale_ = scale_ * length_of(outward(Side::none)).entries()[0];
}

// Nanson's formula.
Expr Pullback::outward(Side side) const {
  std::vector<Node> entries;
  for (int axis = 0; axis < mesh_.dimension(); ++axis) {
    std::vector<double> by_view;
    for (const FacetView view : interface_.views(side))
      by_view.push_back(0 - meshing::facet_distances(interface_.cell(side))[view.facet].gradient[axis]);
    entries.push_back(kernels::sliced_table(by_view, {}, interface_.view_number(side)));
  }
  return dot(Expr({mesh_.dimension()}, entries, {}), geometry(side).inverse);
}

// It keeps its sign: neighbouring cells agree on the direction of a facet, not on which side is outside.
Expr Pullback::flux_scale(Side side) const {
  return geometry(side).determinant * (is_embedded_ ? scalar_expr(interface_.surface_sign(0, side)) : 1);
}

std::vector<Node> Pullback::operator()(std::span<const Node> roots) const {
  return kernels::rewrite(roots, [&](const Node& node, std::vector<Node> operands) {
    if (node->op == kernels::Op::label) return operands[0];
    const auto terminal = Terminal::of(node);
    return terminal ? pulled_back(*terminal) : rebuilt(node, std::move(operands));
  });
}

std::vector<Node> Pullback::to_reference(Family family, std::span<const Node> vector) const {
  const auto& [jacobian, inverse, determinant, volume] = geometry(Side::none);
  const Expr physical({mesh_.geometric_dimension()}, {vector.begin(), vector.end()}, {});
  if (family == Family::nedelec) return dot(physical, jacobian).entries();
  return (is_embedded_ ? flux_scale(Side::none) * (inverse * physical) : dot(physical, cofac(jacobian))).entries();
}

Node Pullback::reference_derivative(const Node& expression, int axis) const {
  const auto seed = [&](const Node& node) -> std::optional<Node> {
    const auto terminal = Terminal::of(node);
    if (!terminal) return std::nullopt;
    const Terminal next = terminal->differentiated(axis);
    const auto& element = ReferenceElement::get(interface_.cell(next.side), *interface_.element(next));
    return element.vanishes(next.derivative) ? std::nullopt : std::optional(next.node());
  };
  return kernels::differentiate({&expression, 1}, seed).front();
}

// By a rule of its own, which is exact unless the scale holds a root.
Node Pullback::size(CellType shape, const Node& scale) const {
  const int dim = dimension(shape), k = mesh_.geometry_degree();
  const bool has_root = dim > 0 && dim < mesh_.geometric_dimension() && (k > 1 || !is_simplex(shape));
  QuadratureRule rule = quadrature_rule(shape, (is_simplex(shape) ? dim * (k - 1) : dim * k - 1) + (has_root ? 6 : 0));
  Tabulator tabulator(interface_, shape, std::move(rule.points));
  return sum(tabulator.point(),
             tabulator.evaluate_inputs({&scale, 1}).front() * kernels::table(rule.weights, {tabulator.point()}));
}

Node Pullback::diameter(Side side) const {
  std::vector<Expr> corners;
  std::optional<Expr> square;
  for (const int node : meshing::GeometryElement::get(interface_.cell(side), mesh_.geometry_degree()).vertex_nodes()) {
    std::vector<Node> entries;
    entries.reserve(mesh_.geometric_dimension());
    for (int axis = 0; axis < mesh_.geometric_dimension(); ++axis)
      entries.push_back(interface_.load_at({Source::shared(Kind::coordinate), axis, {}, true, side}, node));
    const Expr corner({mesh_.geometric_dimension()}, entries, {});
    for (const Expr& other : corners)
      square = square ? max_value(*square, pow(corner - other, 2)) : pow(corner - other, 2);
    corners.push_back(corner);
  }
  return sqrt(*square).entries()[0];
}

Node Pullback::shape_value(const Terminal& terminal) const {
  const Side side = terminal.side;
  switch (terminal.source->kind) {
    case Kind::normal: {
      // One normal is cheaper than two, but a surface may have a crease.
      const bool is_opposite = side == Side::minus && !is_embedded_ && terminal.order() == 0;
      const Expr direction = outward(is_opposite ? Side::none : side), normal = direction / length_of(direction);
      return (is_opposite ? -normal : normal).entries()[terminal.component];
    }
    case Kind::cell_normal: {
      const Expr tangents = transpose(geometry(side).jacobian);
      return interface_.surface_sign(1, side) *
             (cross(tangents[0], tangents[1]) / geometry(side).determinant).entries()[terminal.component];
    }
    case Kind::facet_area:
      return size(interface_.visit().shape, scale_);
    case Kind::cell_volume:
      return size(interface_.cell(side), geometry(side).volume.entries()[0]);
    default:
      return diameter(side);
  }
}

Node Pullback::undifferentiated(const Terminal& terminal) const {
  if (terminal.source->is_shape()) return shape_value(terminal);
  const auto on_reference_cell = [&](int component) {
    return Terminal{terminal.source, component, {}, true, terminal.side}.node();
  };
  const ScalarElement element = *element_of(terminal, interface_.scope());
  if (element.is_nodal()) return on_reference_cell(terminal.component);
  const Geometry& map = geometry(terminal.side);
  const Expr piola = element.is_contravariant() ? map.jacobian / flux_scale(terminal.side) : transpose(map.inverse);
  Node value = kernels::literal(0);
  for (int r = 0; r < mesh_.dimension(); ++r)
    value += piola[element.axis].entries()[r] * on_reference_cell(terminal.component - element.axis + r);
  return value;
}

Node Pullback::pulled_back(Terminal terminal) const {
  // Both cells give the same position, and one is cheaper than two.
  const bool is_shared = terminal.source->kind == Kind::coordinate && terminal.order() == 0 && !mesh_.is_periodic();
  if (terminal.side == Side::plus || is_shared) terminal.side = Side::none;
  if (terminal.source->kind == Kind::constant) return terminal.node();
  Node value = undifferentiated(terminal);
  const std::vector<Node>& inverse = geometry(terminal.side).inverse.entries();
  const int axes = mesh_.geometric_dimension();
  for (int axis = 0; axis < axes; ++axis) {
    for (int order = 0; order < terminal.derivative[axis]; ++order) {
      Node derivative = kernels::literal(0);
      for (int r = 0; r < mesh_.dimension(); ++r)
        derivative += inverse[r * axes + axis] * reference_derivative(value, r);
      value = derivative;
    }
  }
  return value;
}

}  // namespace weft
