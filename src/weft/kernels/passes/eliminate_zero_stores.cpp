#include <weft/kernels/passes/passes.hpp>

namespace weft::kernels {

Kernel eliminate_zero_stores(const Kernel& kernel) {
  const auto adds_nothing = [&](const Store& store) {
    return store.value.is(0) && kernel.parameters[store.argument].access == Access::inc;
  };
  // A few holes in a large tensor would save little, and break its scatter into many loops that are slow to compile.
  constexpr std::int64_t max_small_tensor = 150;
  std::int64_t entries = 0, zeros = 0;
  for (const Store& store : kernel.stores) {
    entries += volume(store.offset.indices());
    zeros += adds_nothing(store) ? volume(store.offset.indices()) : 0;
  }
  Kernel result = kernel;
  if (entries <= max_small_tensor || 4 * zeros >= entries) std::erase_if(result.stores, adds_nothing);
  return result;
}

}  // namespace weft::kernels
