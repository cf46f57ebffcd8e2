#include <weft/forms/compiler/integral_kernel.hpp>

#include <weft/base/fail.hpp>
#include <weft/forms/compiler/pullback.hpp>
#include <weft/forms/compiler/tabulator.hpp>
#include <weft/kernels/algebra.hpp>
#include <weft/kernels/diagonal.hpp>

#include <fmt/format.h>

namespace weft {
namespace {

using kernels::Index;
using kernels::Node;
using kernels::Store;

// By the dimension of the rule: up to about 10,000 points.
constexpr std::array max_degrees{1'000'000, 200, 100, 40};

QuadratureRule rule_for(const Visit& visit, RuleDegrees degrees) {
  const int rule_dim = dimension(visit.shape);
  if (visit.kind > FacetKind::vertical) degrees.vertical = degrees.horizontal;
  if (visit.kind == FacetKind::vertical && rule_dim == 1) degrees.horizontal = degrees.vertical;
  const int degree = std::max(degrees.horizontal, degrees.vertical);
  if (degree > max_degrees[rule_dim]) {
    fail(
        "an integral has the quadrature degree {}, and the most for {} dimensions is {}. If that is an estimate, give "
        "the degree that you need, as in dx.degree(6)",
        degree, rule_dim, max_degrees[rule_dim]);
  }
  return quadrature_rule(visit.shape, degrees.horizontal, degrees.vertical);
}

// A test or trial function. The element tensor has a block for each side, and for each component that has unknowns of
// its own.
class Argument {
 public:
  Argument(const KernelInterface& interface, Source::Kind kind, const FunctionSpace& space)
      : interface_(interface), kind_(kind), layout_(space.layout()) {
    std::map<int, Index> by_extent;
    for (const Side side : interface.sides()) {
      for (int c = 0; const ScalarElement component : space.element().components()) {
        const int count = ReferenceElement::get(interface.cell(side), component).node_count();
        if (component.axis == 0) parts_.push_back({side, c, by_extent.try_emplace(count, count).first->second});
        if (side == Side::none) leaders_.push_back(c - component.axis);
        ++c;
      }
    }
  }

  int size() const { return interface_.local_size(layout_); }

  // Splits each block into one for each of this argument's parts, in which the other parts are zero.
  std::vector<Store> split(const std::vector<Store>& blocks, const Tabulator& tabulator) const {
    const std::vector<Node> values = kernels::Kernel{{}, blocks}.values();
    const auto holds_argument = [](const Node& node) { return (node.arities() & ~kernels::arity::constant) != 0; };
    std::vector<Store> result;
    for (const Part& part : parts_) {
      const auto rule = [&](const Node& node, std::vector<Node> operands) {
        const auto terminal = Terminal::of(node);
        if (!terminal || terminal->source->kind != kind_) return rebuilt(node, std::move(operands));
        return leaders_[terminal->component] == part.component && terminal->side == part.side
                   ? tabulator.basis(*terminal, part.index)
                   : kernels::literal(0);
      };
      const std::vector<Node> parts = kernels::rewrite(values, rule, holds_argument);
      for (std::size_t b = 0; b < blocks.size(); ++b) {
        if (!parts[b].is(0)) result.push_back({0, nested(blocks[b].offset, part), parts[b]});
      }
    }
    return result;
  }

 private:
  struct Part {
    Side side;
    int component;
    Index index;
  };

  kernels::Offset nested(kernels::Offset outer, const Part& part) const {
    const kernels::Offset inner = interface_.offset(layout_, part.component, part.index, part.side);
    outer.constant = outer.constant * size() + inner.constant;
    for (auto& term : outer.terms) term.stride *= size();
    outer.terms.push_back(inner.terms[0]);
    return outer;
  }

  const KernelInterface& interface_;
  Source::Kind kind_;
  const Layout& layout_;
  std::vector<Part> parts_;
  std::vector<int> leaders_;  // of each component, the first that has the same unknowns
};

void add_to(std::vector<Store>& stores, const kernels::Offset& offset, const Node& value) {
  auto store = std::ranges::find(stores, offset, &Store::offset);
  if (store == stores.end()) store = stores.insert(store, {0, offset, kernels::literal(0)});
  store->value += value;
}

// Of an element matrix with `size` columns. `numbers` is the argument that tells which unknowns are the same, if any
// are.
std::vector<Store> diagonal_stores(const std::vector<Store>& blocks, int size, std::optional<int> numbers) {
  std::vector<Store> stores;
  for (const auto& [argument, offset, value] : blocks) {
    const Index i = offset.terms[0].index, j = offset.terms[1].index;
    const kernels::Offset row{offset.constant / size, {{i, offset.terms[0].stride / size}}},
        column{offset.constant % size, {offset.terms[1]}};
    if (row.constant == column.constant) {
      add_to(stores, row, kernels::diagonal(value, i, j));
    } else if (numbers) {
      const Node is_same =
          kernels::pointwise(kernels::Op::equal, {kernels::load(*numbers, row), kernels::load(*numbers, column)});
      add_to(stores, row, sum(j, select(is_same, value, kernels::literal(0))));
    }
  }
  return stores;
}

std::vector<Store> integral_stores(const KernelInterface& interface, const std::vector<Argument>& arguments,
                                   const std::vector<RuleDegrees>& degrees) {
  const Pullback pullback(interface);
  const std::vector<Node> integrands = pullback(interface.expressions());
  std::vector<Store> stores;
  for (std::size_t k = 0; k < degrees.size(); ++k) {
    QuadratureRule rule = rule_for(interface.visit(), degrees[k]);
    Tabulator tabulator(interface, interface.visit().shape, std::move(rule.points));
    const Node weighted = integrands[k] * (pullback.scale() * kernels::table(rule.weights, {tabulator.point()}));
    std::vector<Store> blocks{{0, {}, tabulator.evaluate_inputs({&weighted, 1}).front()}};
    for (const Argument& argument : arguments) blocks = argument.split(blocks, tabulator);

    for (const Store& block : blocks) add_to(stores, block.offset, sum(tabulator.point(), block.value));
  }
  return stores;
}

}  // namespace

op2::IrKernel integral_kernel(const KernelInterface& interface, int arity, const std::vector<RuleDegrees>& degrees,
                              Optimisation level, TensorPart part, const Derivation& derivation) {
  std::vector<Argument> arguments;
  if (arity >= 1) arguments.emplace_back(interface, Source::Kind::test, *interface.scope().test);
  if (arity == 2) arguments.emplace_back(interface, Source::Kind::trial, *interface.scope().trial);
  const bool is_diagonal = part == TensorPart::diagonal;
  int size = 1;
  for (const Argument& argument : std::span(arguments).first(is_diagonal ? 1 : arity)) size *= argument.size();
  std::string variant = fmt::format("{} {}", is_diagonal ? "diagonal" : "integral", arity);
  for (const auto [horizontal, vertical] : degrees) variant += fmt::format(" {}x{}", horizontal, vertical);
  const auto make_stores = [&] {
    std::vector<Store> stores = integral_stores(interface, arguments, degrees);
    if (!is_diagonal) return stores;
    const bool has_numbers = interface.expressions().size() > degrees.size();
    return diagonal_stores(
        stores, size,
        has_numbers ? std::optional(interface.argument_of(Terminal::of(interface.expressions().back())->source))
                    : std::nullopt);
  };
  return interface.kernel({kernels::Access::inc, size}, variant, level, make_stores, derivation);
}

}  // namespace weft
