#include <weft/forms/compiler/interpolation_kernel.hpp>

#include <weft/forms/compiler/pullback.hpp>
#include <weft/forms/compiler/tabulator.hpp>
#include <weft/kernels/algebra.hpp>

#include <fmt/format.h>

namespace weft {
namespace {

using kernels::Node;
using kernels::Store;

op2::IrKernel writing_kernel(const KernelInterface& interface, const FunctionSpace& target, kernels::Access access,
                             const std::function<std::vector<Store>()>& make_stores) {
  const Layout& layout = target.layout();
  return interface.kernel({access, interface.local_size(layout)},
                          fmt::format("interpolation {} {} {} {}", name(access), to_string(layout.element),
                                      target.first_component(), target.component_count()),
                          resolve_optimisation({}), make_stores);
}

Node moments(CellType cell, const Field& field, const std::vector<Node>& vector, kernels::Index unknown,
             kernels::Index point) {
  Node term = kernels::literal(0);
  for (const ScalarElement component : Element{{{field.scalar, {dimension(cell)}}}}.components()) {
    term += kernels::table(ReferenceElement::get(cell, component).moment_weights(), {unknown, point}) *
            vector[component.axis];
  }
  return sum(point, term);
}

}  // namespace

op2::IrKernel cell_interpolation_kernel(const KernelInterface& interface, const FunctionSpace& target,
                                        kernels::Access access) {
  return writing_kernel(interface, target, access, [&] {
    const Pullback pullback(interface);
    const std::vector<Node> values = pullback(interface.expressions());
    std::vector<Store> stores;
    for (int first = 0; const Field& field : target.element().fields) {
      const auto nodes = ReferenceElement::get(interface.cell(), field.scalar).nodes();
      Tabulator tabulator(interface, interface.cell(), {nodes.begin(), nodes.end()});
      const auto part = std::span(values).subspan(first, entry_count(field.shape));
      int component = target.first_component() + first;
      first += entry_count(field.shape);
      if (!field.scalar.is_nodal()) {
        const kernels::Index unknown(ReferenceElement::get(interface.cell(), field.scalar).node_count());
        const std::vector<Node> vector = tabulator.evaluate_at_nodes(pullback.to_reference(field.scalar.family, part));
        stores.push_back({0, interface.offset(target.layout(), component, unknown),
                          moments(interface.cell(), field, vector, unknown, tabulator.point())});
        continue;
      }
      for (const Node& value : tabulator.evaluate_at_nodes(part)) {
        stores.push_back({0, interface.offset(target.layout(), component++, tabulator.point()), value});
      }
    }
    return stores;
  });
}

op2::IrKernel node_interpolation_kernel(const KernelInterface& interface, const FunctionSpace& target) {
  const auto load_terminals = [&](const Node& node, std::vector<Node> operands) {
    if (node->op == kernels::Op::label) return operands[0];
    const auto terminal = Terminal::of(node);
    return terminal ? interface.load(*terminal, std::nullopt) : rebuilt(node, std::move(operands));
  };
  return writing_kernel(interface, target, kernels::Access::write, [&] {
    std::vector<Store> stores;
    for (const Node& value : kernels::rewrite(interface.expressions(), load_terminals)) {
      stores.push_back({0, {target.first_component() + static_cast<int>(stores.size())}, value});
    }
    return stores;
  });
}

}  // namespace weft
