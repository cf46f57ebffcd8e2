#include <weft/forms/assembly/element_store.hpp>

#include <weft/kernels/kernel.hpp>

namespace weft {
namespace {

op2::Map slots_of(const op2::Subset& elements) {
  auto slots = large_vector<std::int32_t>(elements.set().size());
  for (std::int32_t element = 0, member = 0; element < std::ssize(slots); ++element) {
    if (member + 1 < elements.size() && elements[member + 1] == element) ++member;
    slots[element] = member;
  }
  return {elements.set(), op2::Set(elements.size() + kernels::spare_interleaved_elements, "slots"), 1,
          std::move(slots)};
}

}  // namespace

ElementStore::ElementStore(const op2::Subset& elements, int values)
    : slots_(slots_of(elements)), values_(slots_.to(), values, "stored values") {}

}  // namespace weft
