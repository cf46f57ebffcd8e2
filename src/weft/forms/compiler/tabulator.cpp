#include <weft/forms/compiler/tabulator.hpp>

#include <weft/base/fail.hpp>
#include <weft/kernels/algebra.hpp>
#include <weft/kernels/traversal.hpp>

namespace weft {
namespace {

using kernels::Index;
using kernels::Node;

// The compiler reads about a million table entries in two seconds.
constexpr std::int64_t max_table_entries = 4'000'000;

int point_count(const KernelInterface& interface, std::size_t coordinates) {
  const int dim = dimension(interface.cell());
  return static_cast<int>(coordinates / dim /
                          (interface.facet() ? entity_vertices(interface.cell(), dim - 1).size() : 1));
}

}  // namespace

Tabulator::Tabulator(const KernelInterface& interface, std::vector<double> points)
    : interface_(interface), points_(std::move(points)), point_(point_count(interface, points_.size())) {}

Node Tabulator::basis(const Terminal& terminal, Index function) const {
  const ScalarElement element = *element_of(terminal, interface_.scope());
  const int sides = interface_.cell_count();
  if (std::int64_t{point_.extent()} * function.extent() * sides * sides * sides > max_table_entries) {
    fail(
        "an element of degree {} at {} points needs a table of more than {} entries; lower its degree, or that of the "
        "quadrature with dx.degree(q)",
        element.degree, point_.extent(), max_table_entries);
  }
  std::vector<double> values = ReferenceElement::get(interface_.cell(), element).tabulate(points_, terminal.derivative);
  if (!interface_.facet()) return kernels::table(std::move(values), {point_, function});
  const std::ptrdiff_t size = point_.extent() * function.extent();
  std::vector<double> slices;
  for (const int facet : interface_.local_facets(terminal.side)) {
    slices.insert(slices.end(), values.begin() + facet * size, values.begin() + (facet + 1) * size);
  }
  return kernels::sliced_table(std::move(slices), {point_, function}, *interface_.facet());
}

std::vector<Node> Tabulator::evaluate_inputs(std::span<const Node> roots) {
  return kernels::rewrite(roots, [&](const Node& node, std::vector<Node> operands) {
    const auto terminal = Terminal::of(node);
    return terminal && terminal->source->kind > Source::Kind::trial ? value_of(*terminal)
                                                                    : rebuilt(node, std::move(operands));
  });
}

std::vector<Node> Tabulator::evaluate_at_nodes(std::span<const Node> roots) {
  return evaluate_inputs(kernels::rewrite(roots, [&](const Node& node, std::vector<Node> operands) {
    const auto terminal = Terminal::of(node);
    const bool is_position = terminal && terminal->source->kind == Source::Kind::coordinate && terminal->order() == 0;
    return is_position ? exact_coordinate(*terminal) : rebuilt(node, std::move(operands));
  }));
}

// Measured from the nearest vertex, since weights add up to 1 only to within rounding.
Node Tabulator::exact_coordinate(const Terminal& terminal) {
  const ReferenceElement& element = ReferenceElement::get(interface_.cell(), *element_of(terminal, interface_.scope()));
  const Index vertex = unknown_index(element.node_count());
  const std::vector<double> weights = element.tabulate(points_, {});
  std::vector<double> is_nearest(weights.size());
  for (auto row = weights.begin(); row != weights.end(); row += vertex.extent()) {
    is_nearest[std::max_element(row, row + vertex.extent()) - weights.begin()] = 1;
  }
  const Index other(vertex.extent());
  const Node origin = sum(other, kernels::table(is_nearest, {point_, other}) * interface_.load(terminal, other));
  return origin + sum(vertex, kernels::table(weights, {point_, vertex}) * (interface_.load(terminal, vertex) - origin));
}

Node Tabulator::value_of(const Terminal& terminal) {
  const auto element = element_of(terminal, interface_.scope());
  if (!element) return interface_.load(terminal, std::nullopt);
  const Index unknown = unknown_index(ReferenceElement::get(interface_.cell(), *element).node_count());
  return sum(unknown, basis(terminal, unknown) * interface_.load(terminal, unknown));
}

}  // namespace weft
