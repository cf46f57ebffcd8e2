#pragma once

#include <weft/kernels/scalar_type.hpp>
#include <weft/kernels/target.hpp>

#include <string>

namespace weft::kernels {

/// How many real numbers of a type fill a vector.
constexpr int lanes_of(const Target& target, ScalarType real) {
  return target.lanes * static_cast<int>(sizeof(double) / byte_size(real));
}

/// Vector types with that many lanes, and the maths functions on `vreal`, the one that holds such numbers.
std::string emit_vector_prelude(const Target& target, ScalarType real);

/// What goes after that to work on the lanes whose bits are set: mask_of(bits), and load_T(vector, address, bits) and
/// store_T(vector, address, bits) for the real type and for each T given to PARTS(T). They do not touch other lanes'
/// memory.
std::string emit_mask_prelude(ScalarType real);

}  // namespace weft::kernels
