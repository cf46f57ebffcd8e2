#include <weft/stencils/data/codes.hpp>

#include <weft/base/fail.hpp>
#include <weft/kernels/algebra.hpp>

#include <cmath>

namespace weft::stencils {

using kernels::literal;
using kernels::Node;
using kernels::Op;
using kernels::pointwise;

Codes::Codes(const Packing& packing, const std::string& name) : packing_(packing) {
  if (packing.bits != 8 && packing.bits != 16) fail("'{}' can be packed into 8 or 16 bits, not {}", name, packing.bits);
  if (!std::isfinite(packing.max - packing.min) || packing.min >= packing.max) {
    fail("the packing of '{}' needs a finite min below its max, but they are {} and {}", name, packing.min,
         packing.max);
  }
  middle_code_ = 1 << (packing.bits - 1);
  middle_value_ = packing.min / 2 + packing.max / 2;
  step_ = (packing.max - packing.min) / (2 * middle_code_ - 2);
}

double Codes::encoded(double value) const {
  const double code = (value - middle_value_) / step_ + middle_code_ + 0.5;
  return value == 0 ? 0 : code >= 1 && code < 2 * middle_code_ ? std::floor(code) : -1;
}

// The store truncates.
Node Codes::encoded(const Node& value) const {
  const Node code = (value - literal(middle_value_)) * literal(1 / step_) + literal(middle_code_ + 0.5);
  const Node fits = pointwise(Op::logical_and, {pointwise(Op::less_equal, {literal(1), code}),
                                                pointwise(Op::less, {code, literal(2 * middle_code_)})});
  return select(pointwise(Op::equal, {value, literal(0)}), literal(0), select(fits, code, literal(-1)));
}

Node Codes::decoded(const Node& code) const {
  return select(pointwise(Op::equal, {code, literal(0)}), literal(0),
                (code - literal(middle_code_)) * literal(step_) + literal(middle_value_));
}

void Codes::refuse(const std::string& name) const {
  fail("'{}' is packed into {} bits from {} to {}, and got a value out of that range", name, packing_.bits,
       packing_.min, packing_.max);
}

}  // namespace weft::stencils
