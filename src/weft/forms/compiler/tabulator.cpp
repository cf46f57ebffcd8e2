#include <weft/forms/compiler/tabulator.hpp>

#include <weft/base/fail.hpp>
#include <weft/kernels/algebra.hpp>
#include <weft/kernels/traversal.hpp>
#include <weft/mesh/reference_cell.hpp>

namespace weft {
namespace {

using kernels::Index;
using kernels::Node;

// The compiler reads about a million table entries in two seconds.
constexpr std::int64_t max_table_entries = 4'000'000;

}  // namespace

Tabulator::Tabulator(const KernelInterface& interface, CellType shape, std::vector<double> points)
    : interface_(interface),
      shape_(shape),
      points_(std::move(points)),
      point_(shape == CellType::point ? 1 : static_cast<int>(points_.size()) / dimension(shape)) {}

const ReferenceElement& Tabulator::reference_of(const Terminal& terminal) const {
  return ReferenceElement::get(interface_.cell(terminal.side), *interface_.element(terminal));
}

// For each view in turn, if the points lie on a facet.
std::vector<meshing::Point> Tabulator::points_in_cell(Side side) const {
  const CellType cell = interface_.cell(side);
  auto own = points_.empty() ? std::vector<meshing::Point>(1) : meshing::as_points(points_, dimension(shape_));
  if (cell == shape_) return own;
  std::vector<meshing::Point> in_cell;
  for (const auto [facet, symmetry] : interface_.views(side))
    std::ranges::transform(own, std::back_inserter(in_cell),
                           meshing::Embedding(cell, dimension(shape_), facet, symmetry));
  return in_cell;
}

// Elsewhere sum factorisation needs fewer operations. Interpolation keeps its tables, which copy values exactly.
bool Tabulator::gains_by_closed_form(const Terminal& terminal) const {
  const ScalarElement element = *interface_.element(terminal);
  const bool is_prism = interface_.cell(terminal.side) == CellType::prism;
  if (element.degree != 1 || element.horizontal().degree != 1 || element.family > Family::partly_continuous)
    return false;
  if (terminal.source->kind == Source::Kind::coordinate) return is_prism || interface_.is_upright();
  return is_prism && interface_.is_upright() && !is_at_nodes_;
}

// Written out with the differences first and the vertical blend last, what does not vary along an axis visibly does
// not, and so is computed once for each line of points. That holds for most of the geometry of an upright column.
Node Tabulator::multilinear_value(const Terminal& terminal) const {
  if (reference_of(terminal).vanishes(terminal.derivative)) return kernels::literal(0);
  const CellType cell = interface_.cell(terminal.side);
  const std::vector<meshing::Point> points = points_in_cell(terminal.side);
  const auto coordinate = [&](int axis) {
    std::vector<double> values(points.size());
    std::ranges::transform(points, values.begin(), [&](const meshing::Point& point) { return point[axis]; });
    return cell == shape_ ? kernels::table(values, {point_})
                          : kernels::sliced_table(values, {point_}, interface_.view_number(terminal.side));
  };
  struct Factor {
    int first_axis, axes, stride;
    std::optional<int> differentiated;
  };
  std::vector<Factor> factors;
  for (int axis = 0, stride = 1; const CellType simplex : meshing::factors(cell)) {
    if (stride == reference_of(terminal).node_count()) break;  // the element is constant along the last
    Factor& factor = factors.emplace_back(Factor{axis, dimension(simplex), stride});
    for (int k = 0; k < factor.axes; ++k, ++axis) {
      if (terminal.derivative[axis] > 0) factor.differentiated = k;
    }
    stride *= vertex_count(simplex);
  }
  std::ranges::stable_partition(factors, [](const Factor& factor) { return factor.differentiated.has_value(); });
  const std::function<Node(std::size_t, int)> value = [&](std::size_t count, int node) {
    if (count == 0) return interface_.load_at(terminal, node);
    const auto& [first_axis, axes, stride, differentiated] = factors[count - 1];
    const Node origin = value(count - 1, node);
    if (differentiated) return value(count - 1, node + (*differentiated + 1) * stride) - origin;
    Node sum = origin;
    for (int k = 0; k < axes; ++k)
      sum += coordinate(first_axis + k) * (value(count - 1, node + (k + 1) * stride) - origin);
    return sum;
  };
  return value(factors.size(), 0);
}

Node Tabulator::basis(const Terminal& terminal, Index function) const {
  const CellType cell = interface_.cell(terminal.side);
  const std::vector<FacetView> views = cell == shape_ ? std::vector<FacetView>() : interface_.views(terminal.side);
  if (std::int64_t{point_.extent()} * function.extent() * (std::ssize(views) / 8 + 1) > max_table_entries) {
    fail(
        "an element of degree {} at {} points needs a table of more than {} entries; lower its degree, or that of the "
        "quadrature with dx.degree(q)",
        element_of(terminal, interface_.scope())->degree, point_.extent(), max_table_entries);
  }
  if (const ReferenceElement& element = reference_of(terminal); cell == shape_) {
    return kernels::table(element.tabulate(points_, terminal.derivative), {point_, function},
                          element.tabulate_factors(points_, terminal.derivative));
  }
  return kernels::sliced_table(
      reference_of(terminal).tabulate(meshing::as_coordinates(points_in_cell(terminal.side), dimension(cell)),
                                      terminal.derivative),
      {point_, function}, interface_.view_number(terminal.side));
}

std::vector<Node> Tabulator::evaluate_inputs(std::span<const Node> roots) {
  return kernels::rewrite(roots, [&](const Node& node, std::vector<Node> operands) {
    const auto terminal = Terminal::of(node);
    return terminal && terminal->source->kind > Source::Kind::trial ? value_of(*terminal)
                                                                    : rebuilt(node, std::move(operands));
  });
}

std::vector<Node> Tabulator::evaluate_at_nodes(std::span<const Node> roots) {
  is_at_nodes_ = true;
  return evaluate_inputs(kernels::rewrite(roots, [&](const Node& node, std::vector<Node> operands) {
    const auto terminal = Terminal::of(node);
    const bool is_position = terminal && terminal->source->kind == Source::Kind::coordinate && terminal->order() == 0;
    return is_position ? exact_coordinate(*terminal) : rebuilt(node, std::move(operands));
  }));
}

// Measured from the nearest node, since weights add up to 1 only to within rounding.
Node Tabulator::exact_coordinate(const Terminal& terminal) {
  const ReferenceElement& element = reference_of(terminal);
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
  if (element->family == Family::quadrature && terminal.order() == 0 &&
      std::ranges::equal(reference_of(terminal).nodes(), points_))
    return interface_.load(terminal, point_);
  if (gains_by_closed_form(terminal)) return multilinear_value(terminal);
  const Index unknown = unknown_index(reference_of(terminal).node_count());
  Node values = interface_.load(terminal, unknown);
  // Far from the origin, a Jacobian would lose digits that differences keep. A straight simplex has only those anyway.
  if (terminal.source->kind == Source::Kind::coordinate && terminal.order() > 0 &&
      unknown.extent() > dimension(interface_.cell(terminal.side)) + 1)
    values = values - with_offset(values, values->offset.with_value(unknown, 0));
  return sum(unknown, basis(terminal, unknown) * values);
}

}  // namespace weft
