#include <weft/kernels/passes/passes.hpp>

#include <weft/kernels/algebra.hpp>
#include <weft/kernels/traversal.hpp>

namespace weft::kernels {

Kernel share_subexpressions(const Kernel& kernel) {
  // Operands are sorted by when they were first met, which is the same in every run.
  NodeMap<std::size_t> age;
  return kernel.with_values(rewrite(kernel.values(), [&](const Node& node, std::vector<Node> operands) {
    if (is_commutative(node->op) && age.at(operands[1]) < age.at(operands[0])) std::swap(operands[0], operands[1]);
    Node result = rebuilt(node, std::move(operands));
    age.emplace(result, age.size());
    return result;
  }));
}

}  // namespace weft::kernels
