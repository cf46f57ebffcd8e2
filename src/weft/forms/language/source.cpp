#include <weft/forms/language/source.hpp>

#include <weft/base/fail.hpp>
#include <weft/kernels/algebra.hpp>
#include <weft/kernels/differentiate.hpp>
#include <weft/kernels/traversal.hpp>

#include <bit>

namespace weft {
namespace {

using Kind = Source::Kind;
using kernels::Node;

constexpr int max_derivative_order = 8;

// A symbol's number.
struct Packed {
  std::int32_t component;
  DerivativeOrders derivative;
  std::uint8_t flags;  // the side, and then whether it is on the reference cell
};

kernels::Arities arities_of(Kind kind) {
  return kind == Kind::test    ? kernels::arity::test
         : kind == Kind::trial ? kernels::arity::trial
                               : kernels::arity::constant;
}

}  // namespace

Source::Source(Kind kind) : Referent(arities_of(kind)), kind(kind) {}

const std::shared_ptr<const Source>& Source::shared(Kind kind) {
  static const auto sources = [] {
    std::array<std::shared_ptr<const Source>, static_cast<int>(Kind::function)> all;
    for (int k = 0; auto& source : all) source = std::make_shared<const Source>(static_cast<Kind>(k++));
    return all;
  }();
  return sources.at(static_cast<int>(kind));
}

Terminal Terminal::differentiated(int axis) const {
  if (order() == max_derivative_order) fail("a function can be differentiated at most {} times", max_derivative_order);
  Terminal result = *this;
  ++result.derivative[axis];
  return result;
}

Node Terminal::node() const {
  const auto flags = static_cast<std::uint8_t>(2 * static_cast<int>(side) + (on_reference_cell ? 1 : 0));
  return kernels::symbol(source, std::bit_cast<std::int64_t>(Packed{component, derivative, flags}));
}

std::optional<Terminal> Terminal::of(const Node& node) {
  if (node->op != kernels::Op::symbol) return std::nullopt;
  const auto [component, derivative, flags] = std::bit_cast<Packed>(node->number);
  return Terminal{std::static_pointer_cast<const Source>(node->referent), component, derivative, flags % 2 != 0,
                  static_cast<Side>(flags / 2)};
}

const std::optional<FunctionSpace>& space_of(const Terminal& terminal, const Scope& scope) {
  const Source& source = *terminal.source;
  return source.kind == Kind::test ? scope.test : source.kind == Kind::trial ? scope.trial : source.space;
}

std::optional<ScalarElement> element_of(const Terminal& terminal, const Scope& scope) {
  if (terminal.source->kind == Kind::coordinate) return geometry_element(*scope.mesh);
  const auto& space = space_of(terminal, scope);
  if (!space) return std::nullopt;
  return space->element().components()[terminal.component];
}

bool holds(std::span<const Node> roots, Kind kind) {
  return std::ranges::any_of(kernels::post_order(roots),
                             [&](const Node& node) { return node->referent == Source::shared(kind); });
}

bool holds_restriction(std::span<const Node> roots) {
  return std::ranges::any_of(kernels::post_order(roots), [](const Node& node) {
    return node->op == kernels::Op::symbol && Terminal::of(node)->side != Side::none;
  });
}

std::vector<Node> restricted(std::span<const Node> roots, Side side) {
  return kernels::rewrite(roots, [&](const Node& node, std::vector<Node> operands) {
    auto terminal = Terminal::of(node);
    if (!terminal || terminal->source->kind == Kind::constant || side == Side::none)
      return rebuilt(node, std::move(operands));
    if (terminal->side != Side::none) fail("an expression cannot be restricted twice; avg and jump restrict it too");
    terminal->side = side;
    return terminal->node();
  });
}

std::vector<std::shared_ptr<const Source>> inputs_of(std::span<const Node> roots) {
  std::vector<std::shared_ptr<const Source>> inputs;
  for (const Node& node : kernels::post_order(roots)) {
    const auto terminal = Terminal::of(node);
    if (terminal && terminal->source->kind >= Kind::function && std::ranges::count(inputs, terminal->source) == 0) {
      inputs.push_back(terminal->source);
    }
  }
  return inputs;
}

Expr terminal_expr(const std::shared_ptr<const Source>& source, Shape shape, Scope scope, int first_component) {
  std::vector<Node> entries;
  for (int c = 0, count = entry_count(shape); c < count; ++c)
    entries.push_back(Terminal{source, first_component + c}.node());
  return {std::move(shape), std::move(entries), std::move(scope)};
}

Expr terminal_expr(const std::shared_ptr<const Source>& source, const FunctionSpace& space, Scope scope) {
  Expr flat = terminal_expr(source, space.shape(), std::move(scope), space.first_component());
  if (!space.element().is_mixed()) return flat;
  std::vector<Shape> fields;
  for (const Field& field : space.element().fields) fields.push_back(field.shape);
  return {flat.shape(), flat.entries(), flat.scope(), std::move(fields)};
}

std::vector<Node> spatial_derivatives(std::span<const Node> entries, int axis, const Scope& scope) {
  return kernels::differentiate(entries, [&](const Node& node) -> std::optional<Node> {
    const auto terminal = Terminal::of(node);
    if (!terminal || terminal->source->kind == Kind::constant) return std::nullopt;
    const Mesh& mesh = *scope.mesh;
    const Kind kind = terminal->source->kind;
    const bool is_embedded = mesh.dimension() < mesh.geometric_dimension();
    if (terminal->source->is_shape() && (mesh.is_affine() || kind > Kind::cell_normal)) return std::nullopt;
    if (kind == Kind::coordinate && !is_embedded) return kernels::literal(terminal->component == axis ? 1 : 0);
    // A terminal does not remember the order of its derivatives.
    if (is_embedded && !mesh.is_affine() && terminal->order() > terminal->derivative[axis]) {
      fail(
          "mixed second derivatives are not available on curved cells in a space of more dimensions, where they do not "
          "commute; "
          "div(grad(u)) is");
    }
    return terminal->differentiated(axis).node();
  });
}

}  // namespace weft
