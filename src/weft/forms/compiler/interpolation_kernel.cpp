#include <weft/forms/compiler/interpolation_kernel.hpp>

#include <weft/forms/compiler/pullback.hpp>
#include <weft/forms/compiler/tabulator.hpp>
#include <weft/kernels/algebra.hpp>

#include <fmt/core.h>

namespace weft {
namespace {

using kernels::Node;
using kernels::Store;

op2::IrKernel writing_kernel(const KernelInterface& interface, const FunctionSpace& target,
                             const std::function<std::vector<Store>()>& make_stores) {
  const Layout& layout = target.layout();
  return interface.kernel({kernels::Access::write, interface.local_size(layout)},
                          fmt::format("interpolation {} {} {}", to_string(layout.element), target.first_component(),
                                      target.component_count()),
                          resolve_optimisation({}), make_stores);
}

}  // namespace

op2::IrKernel cell_interpolation_kernel(const KernelInterface& interface, const FunctionSpace& target) {
  return writing_kernel(interface, target, [&] {
    const std::vector<Node> values = Pullback(interface.cell(), interface.scope(), {})(interface.expressions());
    std::vector<Store> stores;
    for (const Field& field : target.element().fields) {
      const auto nodes = ReferenceElement::get(interface.cell(), field.scalar).nodes();
      Tabulator tabulator(interface, {nodes.begin(), nodes.end()});
      for (const Node& value :
           tabulator.evaluate_at_nodes(std::span(values).subspan(stores.size(), entry_count(field.shape)))) {
        const int component = target.first_component() + static_cast<int>(stores.size());
        stores.push_back({0, interface.offset(target.layout(), component, tabulator.point()), value});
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
  return writing_kernel(interface, target, [&] {
    std::vector<Store> stores;
    for (const Node& value : kernels::rewrite(interface.expressions(), load_terminals)) {
      stores.push_back({0, {target.first_component() + static_cast<int>(stores.size())}, value});
    }
    return stores;
  });
}

}  // namespace weft
