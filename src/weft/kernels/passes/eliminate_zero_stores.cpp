#include <weft/kernels/passes/passes.hpp>

namespace weft::kernels {

Kernel eliminate_zero_stores(const Kernel& kernel) {
  Kernel result = kernel;
  std::erase_if(result.stores, [&](const Store& store) {
    return kernel.parameters[store.argument].access == Access::inc && store.value.is(0);
  });
  return result;
}

}  // namespace weft::kernels
