#include <weft/op2/binder.hpp>

#include <weft/base/fail.hpp>
#include <weft/op2/mat_state.hpp>

#include <algorithm>

namespace weft::op2 {
namespace {

class Binder {
 public:
  explicit Binder(const Loop& loop) {
    if (const auto* list = loop.elements.elements()) bound.bindings.subset = position(list, list->data());
    for (int k = 0; k < std::ssize(loop.args); ++k) {
      const Arg& arg = loop.args[k];
      bound.bindings.parameters.push_back(arg.matrix ? matrix(arg) : data(arg, k));
    }
  }

  BoundLoop bound;

 private:
  // One position for each distinct array, which lets the generated code call them all `restrict`.
  int position(const void* identity, const void* pointer) {
    const auto known = std::ranges::find(identities_, identity);
    if (known != identities_.end()) return static_cast<int>(known - identities_.begin());
    identities_.push_back(identity);
    bound.pointers.push_back(pointer);
    return static_cast<int>(identities_.size()) - 1;
  }

  kernels::MapBinding map(const Arg& arg) {
    return {position(arg.map->identity().lock().get(), arg.map->values().data()), arg.map->arity(), arg.entry};
  }

  kernels::Binding data(const Arg& arg, int k) {
    const bool has_own_partial = arg.is_global() && reduces(arg.access);
    const int pointer = position(has_own_partial ? static_cast<const void*>(&arg) : arg.storage.get(), nullptr);
    bound.data_pointers.emplace_back(pointer, k);
    if (arg.is_global()) return kernels::GlobalBinding{pointer};
    return kernels::DatBinding{pointer, arg.storage->dim(), arg.map ? std::optional(map(arg)) : std::nullopt};
  }

  kernels::Binding matrix(const Arg& arg) {
    const Mat& mat = *arg.matrix;
    const LocalPattern& pattern = mat.sparsity().state().local;
    const Buffer& offsets = mat.sparsity().state().offsets({*arg.map, *arg.columns});
    return kernels::MatBinding{.row_starts = position(&mat.state(), static_cast<const void*>(mat.state().row_starts())),
                               .row_lengths = position(&pattern.row_lengths, pattern.row_lengths.data()),
                               .offsets = position(&offsets, offsets.data()),
                               .offset_bytes = pattern.offset_bytes,
                               .rows = map(arg),
                               .column_arity = arg.columns->arity(),
                               .row_dim = mat.row_dim(),
                               .column_dim = mat.column_dim(),
                               .format = mat.format()};
  }

  std::vector<const void*> identities_;
};

}  // namespace

BoundLoop bind_arguments(const Loop& loop, const std::vector<kernels::Parameter>& parameters) {
  validate(loop);
  if (loop.args.size() != parameters.size()) {
    fail("loop '{}' has {} arguments, but its kernel takes {}", loop.name, loop.args.size(), parameters.size());
  }
  const auto text = [](const kernels::Parameter& p) {
    return fmt::format("{} of {} {} values", name(p.access), p.size, c_name(p.type));
  };
  for (std::size_t k = 0; k < parameters.size(); ++k) {
    const Arg& arg = loop.args[k];
    const kernels::Parameter given{arg.access, arg.size(), arg.matrix ? ScalarType::float64 : arg.storage->type()};
    if (given != parameters[k]) {
      fail("loop '{}', argument {} ('{}'): it is a {}, but the kernel takes a {}", loop.name, k + 1, arg.name(),
           text(given), text(parameters[k]));
    }
    if (arg.map && arg.access == Access::rw) {
      fail(
          "loop '{}', argument {} ('{}'): with rw through a map, the lanes of a vector would miss each other's changes",
          loop.name, k + 1, arg.name());
    }
  }
  return Binder(loop).bound;
}

}  // namespace weft::op2
