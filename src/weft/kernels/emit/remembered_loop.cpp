#include <weft/kernels/emit/emit.hpp>

#include <weft/kernels/jit/record.hpp>

namespace weft::kernels {
namespace {

// Each binding is taken apart by position, so that a field that is added to one and not here does not compile.
class BindingsKey : public RecordWriter {
 public:
  template <class... Values>
  void add_all(const Values&... values) {
    (add(values), ...);
  }

  void add(int value) { put(value); }
  template <class T>
  void add(const std::optional<T>& value) {
    put(value.has_value());
    if (value) add(*value);
  }
  template <class T>
  void add(const std::vector<T>& values) {
    put(values.size());
    for (const T& value : values) add(value);
  }
  void add(const SegmentKind& kind) {
    const auto& [length, turns, entries] = kind;
    add_all(length, turns, entries);
  }
  void add(const SegmentsBinding& segments) {
    const auto& [pointer, kinds] = segments;
    add_all(pointer, kinds);
  }
  void add(const LayerOffsets& offsets) {
    const auto& [pointer, values, successors] = offsets;
    add_all(pointer, values, successors);
  }
  void add(const MapBinding& map) {
    const auto& [pointer, arity, entry, starts, offsets, segments] = map;
    add_all(pointer, arity, entry, starts, offsets, segments);
  }
  void add(const GlobalBinding& global) {
    const auto& [pointer] = global;
    add(pointer);
  }
  void add(const DatBinding& dat) {
    const auto& [pointer, dim, map] = dat;
    add_all(pointer, dim, map);
  }
  void add(const MatBinding& mat) {
    const auto& [starts, lengths, offsets, offset_bytes, rows, column_arity, row_dim, column_dim, format] = mat;
    add_all(starts, lengths, offsets, offset_bytes, rows, column_arity, row_dim, column_dim, static_cast<int>(format));
  }
  void add(const Binding& binding) {
    put(binding.index());
    std::visit([&](const auto& alternative) { add(alternative); }, binding);
  }
  void add(const Bindings& bindings) {
    const auto& [parameters, subset, run_length, layers] = bindings;
    add_all(parameters, subset, run_length, layers);
  }
};

}  // namespace

EmittedLoop remembered_loop(const std::string& kernel_key, const std::string& name, const Kernel& kernel,
                            const Bindings& bindings, const Target& target) {
  BindingsKey key;
  key.put_list(kernel_key);
  key.put_list(name);
  key.put_list(target.name);
  key.add(bindings);
  EmittedLoop loop{};
  const auto read = [&](const std::string& bytes) {
    RecordReader record(bytes);
    loop = {record.get_list<char, std::string>(), record.get<std::size_t>(), record.get_list<double>()};
  };
  recall_or_make(key.bytes, ".loop", read, [&] {
    loop = emit_loop(name, kernel, bindings, target);
    RecordWriter record;
    record.put_list(loop.text);
    record.put(loop.scratch_bytes);
    record.put_list(loop.tables);
    return std::move(record.bytes);
  });
  return loop;
}

}  // namespace weft::kernels
