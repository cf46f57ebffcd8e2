#include <weft/kernels/kernel.hpp>

#include <weft/kernels/traversal.hpp>

namespace weft::kernels {

std::vector<Node> Kernel::values() const {
  std::vector<Node> result;
  result.reserve(stores.size());
  for (const Store& store : stores) result.push_back(store.value);
  return result;
}

Kernel Kernel::with_values(const std::vector<Node>& values) const {
  Kernel result = *this;
  for (std::size_t s = 0; s < stores.size(); ++s) result.stores[s].value = values[s];
  return result;
}

bool holds(const Kernel& kernel, Op op) {
  return std::ranges::any_of(post_order(kernel.values()), [op](const Node& node) { return node->op == op; });
}

}  // namespace weft::kernels
