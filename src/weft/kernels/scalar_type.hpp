#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace weft::kernels {

/// The type of a value. Booleans arise in kernels only; the others can also be stored.
enum class ScalarType : std::uint8_t { boolean, int32, float32, float64 };

template <class T>
constexpr ScalarType scalar_type_of() {
  if constexpr (std::is_same_v<T, double>) {
    return ScalarType::float64;
  } else if constexpr (std::is_same_v<T, float>) {
    return ScalarType::float32;
  } else {
    static_assert(std::is_same_v<T, std::int32_t>, "data must be double, float or int");
    return ScalarType::int32;
  }
}

constexpr std::size_t byte_size(ScalarType type) { return type == ScalarType::float64 ? 8 : 4; }

/// The type's name in C.
constexpr const char* c_name(ScalarType type) {
  return type == ScalarType::float64 ? "double" : type == ScalarType::float32 ? "float" : "int";
}

/// Calls `action` with a zero of the C++ type.
template <class Action>
void visit(ScalarType type, const Action& action) {
  if (type == ScalarType::float64) return action(double{});
  if (type == ScalarType::float32) return action(float{});
  action(std::int32_t{});
}

}  // namespace weft::kernels
