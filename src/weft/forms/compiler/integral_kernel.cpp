#include <weft/forms/compiler/integral_kernel.hpp>

#include <weft/base/fail.hpp>
#include <weft/forms/compiler/pullback.hpp>
#include <weft/forms/compiler/tabulator.hpp>
#include <weft/kernels/algebra.hpp>

#include <fmt/format.h>

namespace weft {
namespace {

using kernels::Index;
using kernels::Node;
using kernels::Store;

// By the dimension of the rule: up to about 10,000 points.
constexpr std::array max_degrees{1'000'000, 200, 100, 40};

QuadratureRule rule_for(const KernelInterface& interface, int degree) {
  const int dim = dimension(interface.cell()), rule_dim = interface.facet() ? dim - 1 : dim;
  if (degree > max_degrees[rule_dim]) {
    fail(
        "an integral has the quadrature degree {}, and the most for {} dimensions is {}. If that is an estimate, give "
        "the degree that you need, as in dx.degree(6)",
        degree, rule_dim, max_degrees[rule_dim]);
  }
  QuadratureRule rule = quadrature_rule(rule_dim, degree);
  if (!interface.facet()) return rule;

  std::vector<double> points;  // on each facet in turn
  for (const std::vector<int>& vertices : entity_vertices(interface.cell(), rule_dim)) {
    for (std::size_t q = 0; q < rule.weights.size(); ++q) {
      std::array<double, 4> barycentric{};
      barycentric[vertices[0]] = 1;
      for (int axis = 0; axis < rule_dim; ++axis) {
        barycentric[vertices[axis + 1]] = rule.points[q * rule_dim + axis];
        barycentric[vertices[0]] -= rule.points[q * rule_dim + axis];
      }
      points.insert(points.end(), barycentric.begin() + 1, barycentric.begin() + 1 + dim);
    }
  }
  return {std::move(points), std::move(rule.weights)};
}

// A test or trial function. The element tensor has a block for each side, and for each component that has unknowns of
// its own.
class Argument {
 public:
  Argument(const KernelInterface& interface, Source::Kind kind, const FunctionSpace& space)
      : interface_(interface), kind_(kind), layout_(space.layout()) {
    std::map<int, Index> by_extent;
    for (const ScalarElement component : space.element().components()) {
      const int count = ReferenceElement::get(interface.cell(), component).node_count();
      leaders_.push_back(static_cast<int>(indices_.size()) - component.axis);
      indices_.push_back(by_extent.try_emplace(count, count).first->second);
    }
  }

  int size() const { return interface_.local_size(layout_); }

  // Splits each block into one for each of this argument's parts, in which the other parts are zero.
  std::vector<Store> split(const std::vector<Store>& blocks, const Tabulator& tabulator) const {
    const std::vector<Node> values = kernels::Kernel{{}, blocks}.values();
    const auto holds_argument = [](const Node& node) { return (node.arities() & ~kernels::arity::constant) != 0; };
    std::vector<Store> result;
    const int components = static_cast<int>(indices_.size());
    for (int part = 0; part < components * interface_.cell_count(); ++part) {
      const int c = part % components;
      const Side side = part < components ? Side::none : Side::minus;
      if (leaders_[c] != c) continue;
      const auto rule = [&](const Node& node, std::vector<Node> operands) {
        const auto terminal = Terminal::of(node);
        if (!terminal || terminal->source->kind != kind_) return rebuilt(node, std::move(operands));
        return leaders_[terminal->component] == c && terminal->side == side ? tabulator.basis(*terminal, indices_[c])
                                                                            : kernels::literal(0);
      };
      const std::vector<Node> parts = kernels::rewrite(values, rule, holds_argument);
      for (std::size_t b = 0; b < blocks.size(); ++b) {
        if (!parts[b].is(0)) result.push_back({0, nested(blocks[b].offset, c, side), parts[b]});
      }
    }
    return result;
  }

 private:
  kernels::Offset nested(kernels::Offset outer, int component, Side side) const {
    const kernels::Offset inner = interface_.offset(layout_, component, indices_[component], side);
    outer.constant = outer.constant * size() + inner.constant;
    for (auto& term : outer.terms) term.stride *= size();
    outer.terms.push_back(inner.terms[0]);
    return outer;
  }

  const KernelInterface& interface_;
  Source::Kind kind_;
  const Layout& layout_;
  std::vector<Index> indices_;
  std::vector<int> leaders_;  // of each component, the first that has the same unknowns
};

std::vector<Store> integral_stores(const KernelInterface& interface, const std::vector<Argument>& arguments,
                                   const std::vector<int>& degrees) {
  const Pullback pullback(interface);
  const std::vector<Node> integrands = pullback(interface.expressions());
  std::vector<Store> stores;
  for (std::size_t k = 0; k < integrands.size(); ++k) {
    QuadratureRule rule = rule_for(interface, degrees[k]);
    Tabulator tabulator(interface, std::move(rule.points));
    const Node weighted = integrands[k] * (pullback.scale() * kernels::table(rule.weights, {tabulator.point()}));
    std::vector<Store> blocks{{0, {}, tabulator.evaluate_inputs({&weighted, 1}).front()}};
    for (const Argument& argument : arguments) blocks = argument.split(blocks, tabulator);

    for (const Store& block : blocks) {
      auto store = std::ranges::find(stores, block.offset, &Store::offset);
      if (store == stores.end()) store = stores.insert(store, {0, block.offset, kernels::literal(0)});
      store->value += sum(tabulator.point(), block.value);
    }
  }
  return stores;
}

}  // namespace

op2::IrKernel integral_kernel(const KernelInterface& interface, int arity, const std::vector<int>& degrees,
                              Optimisation level) {
  std::vector<Argument> arguments;
  if (arity >= 1) arguments.emplace_back(interface, Source::Kind::test, *interface.scope().test);
  if (arity == 2) arguments.emplace_back(interface, Source::Kind::trial, *interface.scope().trial);
  int size = 1;
  for (const Argument& argument : arguments) size *= argument.size();
  return interface.kernel({kernels::Access::inc, size}, fmt::format("integral {} {}", arity, fmt::join(degrees, " ")),
                          level, [&] { return integral_stores(interface, arguments, degrees); });
}

}  // namespace weft
