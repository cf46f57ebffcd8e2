#include <weft/op2/binder.hpp>

#include <weft/op2/mat_state.hpp>

#include <algorithm>

namespace weft::op2 {
namespace {

class Binder {
 public:
  explicit Binder(const Loop& loop) {
    bound.bindings.parameters.reserve(loop.args.size());
    bound.data_pointers.reserve(loop.args.size());
    bound.pointers.reserve(2 * loop.args.size());
    identities_.reserve(2 * loop.args.size());
    const Subset& elements = loop.elements;
    const bool climbs = std::ranges::any_of(loop.args, &Arg::is_extruded);
    if (climbs) bound.bindings.layers = position(&elements.set().layers(), &elements.set().layers());
    if (const auto* list = elements.elements()) {
      bound.bindings.subset = position(list, list->data());
      if (climbs || elements.run_length() > 1)
        bound.bindings.run_length = position(&elements.run_length(), &elements.run_length());
    }
    for (int k = 0; k < std::ssize(loop.args); ++k) {
      const Arg& arg = loop.args[k];
      bound.bindings.parameters.push_back(arg.matrix ? matrix(arg, k) : data(arg, k));
    }
  }

  BoundLoop bound;

 private:
  // One position for each distinct array, which lets the generated code call them all `restrict`. An empty array has no
  // address, so each is known by that of something else which it alone has.
  int position(const void* identity, const void* pointer) {
    const auto known = std::ranges::find(identities_, identity);
    if (known != identities_.end()) return static_cast<int>(known - identities_.begin());
    identities_.push_back(identity);
    bound.pointers.push_back(pointer);
    return static_cast<int>(identities_.size()) - 1;
  }

  kernels::MapBinding map(const Arg& arg) {
    const Map& map = *arg.map;
    kernels::MapBinding binding{position(&map.name(), map.stored().data()), arg.row_length.value_or(map.arity()),
                                arg.entry};
    if (map.starts() != nullptr) binding.starts = position(map.starts(), map.starts());
    if (map.is_extruded()) {
      const std::span<const std::int32_t> offsets = map.offsets();
      binding.offsets = {position(offsets.data(), offsets.data()), {offsets.begin(), offsets.end()}, map.successors()};
    }
    if (const auto& segments = map.segments())
      binding.segments = {position(&segments, segments->words.data()), segments->kinds};
    return binding;
  }

  kernels::Binding data(const Arg& arg, int k) {
    const bool has_own_partial = arg.is_global() && reduces(arg.access);
    const int pointer = position(has_own_partial ? static_cast<const void*>(&arg) : arg.storage.get(), nullptr);
    bound.data_pointers.emplace_back(pointer, k);
    if (arg.is_global()) return kernels::GlobalBinding{pointer};
    return kernels::DatBinding{pointer, arg.storage->dim(), arg.map ? std::optional(map(arg)) : std::nullopt};
  }

  kernels::Binding matrix(const Arg& arg, int k) {
    const Mat& mat = *arg.matrix;
    const LocalPattern& pattern = mat.sparsity().state().local;
    const Buffer& offsets = mat.sparsity().state().offsets({*arg.map, *arg.columns});
    bound.data_pointers.emplace_back(position(arg.identity(), nullptr), k);
    return kernels::MatBinding{.row_starts = bound.data_pointers.back().first,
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

BoundLoop bind_arguments(const Loop& loop) { return std::move(Binder(loop).bound); }

}  // namespace weft::op2
