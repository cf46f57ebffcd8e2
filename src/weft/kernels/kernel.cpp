#include <weft/kernels/kernel.hpp>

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

}  // namespace weft::kernels
