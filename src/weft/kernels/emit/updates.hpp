#pragma once

#include <weft/kernels/access.hpp>
#include <weft/kernels/scalar_type.hpp>

#include <string>

// C text for how a scalar result reaches its place.
namespace weft::kernels {

/// The statement that writes, adds or compares a value, as `access` says.
std::string updated(Access access, const std::string& target, const std::string& value);

/// What a reduction starts from.
std::string neutral_literal(Access access, ScalarType type);

/// The type of a block's position in the row of a matrix.
constexpr const char* offset_type(int bytes) {
  return bytes == 1 ? "unsigned char" : bytes == 2 ? "unsigned short" : "int";
}

}  // namespace weft::kernels
