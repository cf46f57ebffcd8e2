#pragma once

#include <weft/kernels/node.hpp>
#include <weft/stencils/packing.hpp>

#include <string>

namespace weft::stencils {

/// The integers that a packed field holds. Code 0 is the value 0, so a halo needs no care; the others are its levels.
class Codes {
 public:
  /// Throws, naming the function, unless the packing makes sense.
  Codes(const Packing& packing, const std::string& name);

  int bits() const { return packing_.bits; }

  /// A value out of range has the code -1.
  double encoded(double value) const;
  double decoded(double code) const { return code == 0 ? 0 : (code - middle_code_) * step_ + middle_value_; }
  kernels::Node encoded(const kernels::Node& value) const;
  kernels::Node decoded(const kernels::Node& code) const;

  /// Throws the error for a value that is out of range.
  [[noreturn]] void refuse(const std::string& name) const;

 private:
  Packing packing_;
  double middle_code_, middle_value_, step_;
};

}  // namespace weft::stencils
