#pragma once

#include <weft/kernels/operation.hpp>
#include <weft/kernels/scalar_type.hpp>

#include <string>
#include <vector>

namespace weft::kernels {

/// A C expression. It is a vector if it varies between elements, and a scalar otherwise.
struct Value {
  std::string text;
  ScalarType type;
  bool varies;
};

/// Defines the scalar functions that applied() names, by maths functions whose names have a prefix.
/// Literals also need the doubles QUIET_NAN and INFINITE.
std::string scalar_prelude(const char* maths_prefix);

std::string c_type(ScalarType type, bool varies);

/// The text of a value as another type, or spread over all lanes.
std::string converted(const Value& value, ScalarType type, bool varies);

/// The text of a pointwise operation whose result has `type`. All but arithmetic is done in the precision `real`:
/// for vectors that of the prelude, and for scalars on the host double.
std::string applied(Op op, const std::vector<Value>& operands, ScalarType type, ScalarType real = ScalarType::float64);

}  // namespace weft::kernels
