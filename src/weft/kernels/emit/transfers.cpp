#include <weft/kernels/emit/transfers.hpp>

namespace weft::kernels {

std::string Transfers::element_at(const std::string& position) const {
  if (!bindings.subset) return position;
  const std::string list = frame.pointer(*bindings.subset, "const int");
  return bindings.run_length ? fmt::format("element_at({}, {}, {})", position, list, run_length())
                             : fmt::format("{}[{}]", list, position);
}

std::string Transfers::layer_count() const { return frame.pointer(*bindings.layers, "const unsigned") + "[0]"; }
std::string Transfers::run_length() const { return frame.pointer(*bindings.run_length, "const unsigned") + "[0]"; }

std::string Transfers::target_of(const std::optional<MapBinding>& map, const std::string& element,
                                 const std::string& index) const {
  if (!map) return element;
  if (!map->offsets) return stored_target_of(*map, element, index);
  const auto& [pointer, offsets, successors] = *map->offsets;
  const bool is_known = map->entry || std::ranges::count(offsets, offsets[0]) == std::ssize(offsets);
  return fmt::format("({} + (long)((unsigned)({}) % {}) * {})",
                     stored_target_of(*map, fmt::format("((unsigned)({}) / {})", element, layer_count()), index),
                     element, layer_count(),
                     is_known ? std::to_string(offsets[map->entry.value_or(0)])
                              : fmt::format("{}[{}]", frame.pointer(pointer, "const int"), index));
}

std::string Transfers::stored_target_of(const MapBinding& map, const std::string& row, const std::string& index) const {
  const std::string start = map.starts ? fmt::format("{}[{}]", frame.pointer(*map.starts, "const long"), row)
                                       : fmt::format("(long){} * {}", row, map.arity);
  return fmt::format("(long){}[{} + {}]", frame.pointer(map.pointer, "const int"), start,
                     map.entry ? std::to_string(*map.entry) : index);
}

std::string Transfers::row_of(const DatBinding& dat, ScalarType type, const std::string& element,
                              const std::string& index) const {
  return fmt::format("{} + {} * {}", frame.pointer(dat.pointer, c_name(type)), target_of(dat.map, element, index),
                     dat.dim);
}

}  // namespace weft::kernels
