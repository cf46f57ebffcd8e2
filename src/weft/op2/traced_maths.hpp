#pragma once

#include <weft/op2/traced.hpp>

// With these two, a plain `abs(x)` of a double cannot fall to C's abs(int), and truncate.
#include <math.h>
#include <stdlib.h>

#include <cmath>

// The functions of traced values. They also take plain numbers, so that one lambda can serve as a Kernel and as a plain
// callable.
namespace weft::op2 {

/// `condition ? a : b`. Both are computed, and a NaN in the other one does no harm.
inline Traced select(TracedCondition condition, Operand a, Operand b) {
  return Traced::from({Tape::Kind::operation, kernels::Op::select, {}, {}, condition.number(), a.number(), b.number()});
}
constexpr auto select(Number auto condition, Number auto a, Number auto b) { return condition ? a : b; }

/// As by static_cast, to int, float or double.
template <class T>
Traced cast(Operand value) {
  return value.as(kernels::scalar_type_of<T>());
}
template <class T>
constexpr T cast(Number auto value) {
  return static_cast<T>(value);
}

/// These pass a NaN on, while fmin and fmax skip it.
inline Traced min(Operand a, Operand b) { return Traced::apply(kernels::Op::min, a, b); }
inline Traced max(Operand a, Operand b) { return Traced::apply(kernels::Op::max, a, b); }
constexpr auto min(Number auto a, Number auto b) { return a < b || std::isnan(a) ? a : b; }
constexpr auto max(Number auto a, Number auto b) { return a > b || std::isnan(a) ? a : b; }

using std::abs, std::acos, std::asin, std::atan, std::atan2, std::cbrt, std::ceil, std::copysign, std::cos, std::cosh,
    std::erf, std::exp, std::expm1, std::fabs, std::floor, std::fmax, std::fmin, std::hypot, std::isfinite, std::isnan,
    std::log, std::log10, std::log1p, std::log2, std::pow, std::round, std::sin, std::sinh, std::sqrt, std::tan,
    std::tanh;

inline Traced abs(Operand x) { return Traced::apply(kernels::Op::abs, x); }
inline Traced sqrt(Operand x) { return Traced::apply(kernels::Op::sqrt, x); }
inline Traced cbrt(Operand x) { return Traced::apply(kernels::Op::cbrt, x); }
inline Traced exp(Operand x) { return Traced::apply(kernels::Op::exp, x); }
inline Traced expm1(Operand x) { return Traced::apply(kernels::Op::expm1, x); }
inline Traced log(Operand x) { return Traced::apply(kernels::Op::log, x); }
inline Traced log2(Operand x) { return Traced::apply(kernels::Op::log2, x); }
inline Traced log10(Operand x) { return Traced::apply(kernels::Op::log10, x); }
inline Traced log1p(Operand x) { return Traced::apply(kernels::Op::log1p, x); }
inline Traced sin(Operand x) { return Traced::apply(kernels::Op::sin, x); }
inline Traced cos(Operand x) { return Traced::apply(kernels::Op::cos, x); }
inline Traced tan(Operand x) { return Traced::apply(kernels::Op::tan, x); }
inline Traced asin(Operand x) { return Traced::apply(kernels::Op::asin, x); }
inline Traced acos(Operand x) { return Traced::apply(kernels::Op::acos, x); }
inline Traced atan(Operand x) { return Traced::apply(kernels::Op::atan, x); }
inline Traced sinh(Operand x) { return Traced::apply(kernels::Op::sinh, x); }
inline Traced cosh(Operand x) { return Traced::apply(kernels::Op::cosh, x); }
inline Traced tanh(Operand x) { return Traced::apply(kernels::Op::tanh, x); }
inline Traced erf(Operand x) { return Traced::apply(kernels::Op::erf, x); }
inline Traced floor(Operand x) { return Traced::apply(kernels::Op::floor, x); }
inline Traced pow(Operand x, Operand y) { return Traced::apply(kernels::Op::power, x, y); }
inline Traced atan2(Operand y, Operand x) { return Traced::apply(kernels::Op::atan2, y, x); }
inline Traced ceil(Operand x) { return -floor(-x.as_real()); }
inline Traced fabs(Operand x) { return abs(x.as_real()); }
inline TracedCondition isnan(Operand x) { return {kernels::Op::not_equal, x.number(), x.number()}; }
inline TracedCondition isfinite(Operand x) { return fabs(x) < HUGE_VAL; }
inline Traced fmin(Operand a, Operand b) { return select(b < a.as_real() || isnan(a), b.as_real(), a.as_real()); }
inline Traced fmax(Operand a, Operand b) { return select(b > a.as_real() || isnan(a), b.as_real(), a.as_real()); }

inline Traced copysign(Operand size, Operand sign) {
  const Traced real = sign.as_real(), positive = fabs(size);
  return select(real < 0 || 1 / real < 0, -positive, positive);
}

inline Traced round(Operand x) {
  const Traced size = fabs(x), below = floor(size);
  return copysign(below + (size - below >= 0.5F), x);
}

inline Traced hypot(Operand x, Operand y) {
  const Traced larger = max(fabs(x), fabs(y)), ratio = min(fabs(x), fabs(y)) / larger;
  return select(larger == 0 || larger == HUGE_VAL, larger, larger * sqrt(1 + ratio * ratio));
}

}  // namespace weft::op2
