#include <weft/kernels/emit/transfers.hpp>

namespace weft::kernels {

std::string Transfers::element_at(const std::string& position) const {
  return bindings.subset ? fmt::format("{}[{}]", frame.pointer(*bindings.subset, "const int"), position) : position;
}

std::string Transfers::target_of(const std::optional<MapBinding>& map, const std::string& element,
                                 const std::string& index) const {
  if (!map) return element;
  const std::string start = map->starts ? fmt::format("{}[{}]", frame.pointer(*map->starts, "const long"), element)
                                        : fmt::format("(long){} * {}", element, map->arity);
  return fmt::format("(long){}[{} + {}]", frame.pointer(map->pointer, "const int"), start,
                     map->entry ? std::to_string(*map->entry) : index);
}

std::string Transfers::row_of(const DatBinding& dat, ScalarType type, const std::string& element,
                              const std::string& index) const {
  return fmt::format("{} + {} * {}", frame.pointer(dat.pointer, c_name(type)), target_of(dat.map, element, index),
                     dat.dim);
}

}  // namespace weft::kernels
