#include <weft/stencils/lowering/discretiser.hpp>

#include <weft/base/fail.hpp>
#include <weft/stencils/data/field.hpp>
#include <weft/stencils/language/weights.hpp>

#include <cmath>

namespace weft::stencils {
namespace {

// In half cells from where the derivative is taken. `is_between` says that the operand has no value there.
std::vector<int> sample_points(const Derivative& derivative, int accuracy, bool is_between) {
  const Difference& how = derivative.how;
  int count = static_cast<int>(how.weights.size());
  if (count == 0 && how.side != Side::centre) {
    count = derivative.order + accuracy;
  } else if (count == 0) {
    count = derivative.order + accuracy + accuracy % 2 - 1;  // symmetry gains an order
    if (count % 2 == (is_between ? 1 : 0)) ++count;
  } else if (how.side == Side::centre && count % 2 == (is_between ? 1 : 0)) {
    fail("a derivative {} the points of its function needs an {} number of weights, or a side, but has {}",
         is_between ? "between" : "at", is_between ? "even" : "odd", count);
  }
  const int gap = is_between ? 1 : 0;
  const int first = how.side == Side::centre ? 1 - count : how.side == Side::right ? gap : 2 - 2 * count - gap;
  std::vector<int> points(count);
  for (int k = 0; k < count; ++k) points[k] = first + 2 * k;
  return points;
}

}  // namespace

int Discretiser::array_of(const Node& symbol) {
  const auto known = std::ranges::find(symbols, symbol);
  if (known != symbols.end()) return static_cast<int>(known - symbols.begin());
  const auto meaning = Symbol::of(symbol);
  kernels::GridArray array{.axes = 0, .is_steady = meaning->kind != Symbol::Kind::time && !meaning->series};
  if (meaning->field) array = {.packed_bits = meaning->field->codes ? meaning->field->codes->bits() : 0};
  if (meaning->kind == Symbol::Kind::coordinate)
    array.axes = 1 << grid_.state().inner_axis(static_cast<int>(symbol->number));
  symbols.push_back(symbol);
  arrays.push_back(array);
  return static_cast<int>(arrays.size()) - 1;
}

Node Discretiser::symbol_at(const Node& node, const Shift& parity) {
  const auto symbol = Symbol::of(node);
  Node value = kernels::neighbour(array_of(node));
  if (symbol->kind == Symbol::Kind::coordinate) {
    const auto axis = static_cast<int>(node->number);
    return value + kernels::literal(0.5 * parity[grid_.state().inner_axis(axis)] * grid_.spacing()[axis]);
  }
  for (int axis = 0; symbol->field && axis < 3; ++axis) {
    Shift other{};
    other[axis] = parity[axis] - symbol->field->staggering[axis];
    if (other[axis] != 0) value = kernels::literal(0.5) * (value + kernels::shifted({&value, 1}, other, arrays)[0]);
  }
  return value;
}

Node Discretiser::derivative_at(const Node& label, const Shift& parity) {
  const auto& derivative = static_cast<const Derivative&>(*label->referent);
  const Node& operand = label.operand(0);
  Shift place = kernels::plus(parity, kernels::plus(derivative.shift, derivative.shift));
  if (derivative.order == 0) return at(operand, place);

  const int axis = grid_.state().inner_axis(derivative.axis);
  const int centre = place[axis] + static_cast<int>(2 * derivative.how.x0);
  const auto field = leading_field(operand);
  const int accuracy = derivative.how.fd_order != 0 ? derivative.how.fd_order : field ? field->space_order : 2;
  if (accuracy == 0 && derivative.how.weights.empty())
    fail("'{}' has space order 0, so its derivative needs an fd_order", field->name);
  const std::vector<int> points =
      sample_points(derivative, accuracy, field && (centre - field->staggering[axis]) % 2 != 0);
  const std::vector<double> weights =
      derivative.how.weights.empty() ? difference_weights(derivative.order, points) : derivative.how.weights;

  const double scale = std::pow(grid_.spacing()[derivative.axis], derivative.order);
  Node sum = kernels::literal(0);
  for (std::size_t k = 0; k < points.size(); ++k) {
    place[axis] = centre + points[k];
    if (weights[k] != 0) sum += kernels::literal(weights[k] / scale) * at(operand, place);
  }
  return sum;
}

Node Discretiser::at(const Node& expression, const Shift& half_cells) {
  const Shift parity{half_cells[0] & 1, half_cells[1] & 1, half_cells[2] & 1};
  kernels::NodeMap<Node>& known = known_[parity];
  const auto is_plain = [&](const Node& node) { return node->op != kernels::Op::label && !known.contains(node); };
  for (const Node& node : kernels::post_order({&expression, 1}, is_plain)) {
    if (known.contains(node)) continue;
    if (node->op == kernels::Op::label || node->op == kernels::Op::symbol) {
      known.emplace(node, node->op == kernels::Op::label ? derivative_at(node, parity) : symbol_at(node, parity));
      continue;
    }
    std::vector<Node> operands = node->operands;
    for (Node& operand : operands) operand = known.at(operand);
    known.emplace(node, kernels::rebuilt(node, std::move(operands)));
  }
  return kernels::shifted({&known.at(expression), 1}, {half_cells[0] >> 1, half_cells[1] >> 1, half_cells[2] >> 1},
                          arrays)[0];
}

}  // namespace weft::stencils
