#include <weft/kernels/passes/stencil_passes.hpp>

#include <weft/kernels/algebra.hpp>

#include <cmath>

namespace weft::kernels {

void expand_powers(Stencils& stencils) {
  constexpr double largest_half_power = 16;
  const auto rule = [](const Node& node, std::vector<Node> operands) {
    if (node->op != Op::power) return rebuilt(node, std::move(operands));
    const double exponent = operands[1]->op == Op::literal ? operands[1]->value : 0;
    const double whole = std::abs(exponent) - 0.5;
    if (whole != std::floor(whole) || whole > largest_half_power) return pointwise(Op::power, std::move(operands));
    const Node product = pointwise(Op::power, {operands[0], literal(whole)}) * pointwise(Op::sqrt, {operands[0]});
    return exponent > 0 ? product : literal(1) / product;
  };
  for (Sweep& sweep : stencils.sweeps) sweep.set_values(rewrite(sweep.values(), rule));
}

}  // namespace weft::kernels
