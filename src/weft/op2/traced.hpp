#pragma once

#include <weft/op2/tracing/tape.hpp>

#include <array>
#include <bit>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdlib>
#include <limits>
#include <type_traits>

// The values that a Kernel's lambda computes with. The functions also take plain numbers, so that one lambda can serve
// as a Kernel and as a plain callable.
namespace weft::op2 {

template <class T>
concept Number = std::is_arithmetic_v<T> || std::is_enum_v<T>;

/// The outcome of a comparison, which differs from element to element.
class TracedCondition {
 public:
  TracedCondition(std::same_as<bool> auto value);

  template <class Unknown = void>
  explicit operator bool() const {
    static_assert(!std::is_void_v<Unknown>,
                  "a Kernel cannot branch on a traced value: use op2::select(condition, a, b)");
    return false;
  }

  friend TracedCondition operator&&(TracedCondition a, TracedCondition b) {
    return {kernels::Op::logical_and, a.value_, b.value_};
  }
  friend TracedCondition operator||(TracedCondition a, TracedCondition b) {
    return {kernels::Op::logical_or, a.value_, b.value_};
  }
  friend TracedCondition operator!(TracedCondition a) { return {kernels::Op::logical_not, a.value_}; }

 private:
  friend class Traced;
  TracedCondition(kernels::Op op, std::int32_t a, std::int32_t b = 0)
      : value_(Tape::current().record({.kind = Tape::Kind::operation, .op = op, .a = a, .b = b})) {}
  std::int32_t value_;
};

/// An int, float or double, by C++'s rules of promotion. An entry of an argument keeps its type, while a local variable
/// takes that of what is assigned to it. For a whole row of a map, `x[k]` stands for a pointer, as in `x[k][0]`.
class Traced {
 public:
  Traced() : Traced(0.0) {}
  template <Number T>
  Traced(T value) {
    using enum kernels::ScalarType;
    const auto exact = static_cast<double>(value);
    const bool is_int = !std::is_floating_point_v<T> && std::abs(exact) <= std::numeric_limits<std::int32_t>::max();
    value_ = literal(exact, is_int ? int32 : std::is_same_v<T, float> ? float32 : float64);
  }
  /// 1 or 0.
  Traced(TracedCondition condition)
      : Traced({.kind = Tape::Kind::cast, .type = kernels::ScalarType::int32, .a = condition.value_}) {}

  Traced(const Traced& other) : value_(other.value_) {}
  Traced& operator=(const Traced& other) & {  // NOLINT(bugprone-unhandled-self-assignment)
    value_ = place_ < 0 ? other.value_
                        : Tape::current().record({.kind = Tape::Kind::assignment, .a = other.value_, .b = place_});
    return *this;
  }
  Traced& operator+=(const Traced& other) & { return *this = apply(kernels::Op::add, *this, other); }
  Traced& operator-=(const Traced& other) & { return *this = apply(kernels::Op::subtract, *this, other); }
  Traced& operator*=(const Traced& other) & { return *this = apply(kernels::Op::multiply, *this, other); }
  Traced& operator/=(const Traced& other) & { return *this = apply(kernels::Op::divide, *this, other); }
  Traced& operator%=(const Traced& other) & { return *this = remainder(other); }
  Traced& operator++() & { return *this += 1; }
  Traced& operator--() & { return *this -= 1; }
  void operator++(int) & { ++*this; }
  void operator--(int) & { --*this; }

  Traced& operator[](std::ptrdiff_t index) const {
    const Tape& tape = Tape::current();
    if (value_ >= 0 || index < 0 || index >= tape.places[~value_].children) refuse_index(index);
    return tape.contents[tape.places[~value_].first_child + index];
  }
  Traced& operator*() const { return (*this)[0]; }

  /// An entry by an index that is data, to read only. Out of range it is NaN, or the lowest int.
  Traced operator[](const Traced& index) const;

  template <class Unknown = void>
  explicit operator bool() const {
    return static_cast<bool>(std::conditional_t<std::is_void_v<Unknown>, TracedCondition, Unknown>(false));
  }

  // What the operators and functions below are made of.
  template <std::same_as<Traced>... Operands>
  static Traced apply(kernels::Op op, const Operands&... operands) {
    return Traced({Tape::Kind::operation, op, {}, 0, operands.value_...});
  }
  static Traced choose(TracedCondition condition, const Traced& a, const Traced& b) {
    return Traced({Tape::Kind::operation, kernels::Op::select, {}, 0, condition.value_, a.value_, b.value_});
  }
  TracedCondition compare(kernels::Op op, const Traced& other) const { return {op, value_, other.value_}; }
  Traced remainder(const Traced& other) const {
    return Traced({.kind = Tape::Kind::remainder, .a = value_, .b = other.value_});
  }
  Traced as_real() const { return Traced({.kind = Tape::Kind::real, .a = value_}); }
  Traced as(kernels::ScalarType type) const { return Traced({.kind = Tape::Kind::cast, .type = type, .a = value_}); }

 private:
  friend class TracedCondition;
  friend class TracedArray;
  friend class Signature;
  struct AtPlace {
    int place;
  };
  explicit Traced(Tape::Step step) : value_(Tape::current().record(step)) {}
  explicit Traced(AtPlace at) : value_(~at.place), place_(at.place) {}
  [[noreturn]] void refuse_index(std::ptrdiff_t index) const;
  static std::int32_t literal(double value, kernels::ScalarType type) {
    const auto [b, c] = std::bit_cast<std::array<std::int32_t, 2>>(value);
    return Tape::current().record({.kind = Tape::Kind::literal, .type = type, .b = b, .c = c});
  }

  std::int32_t value_;
  std::int32_t place_ = -1;  // none for a local variable
};

TracedCondition::TracedCondition(std::same_as<bool> auto value)
    : value_(Traced::literal(value ? 1 : 0, kernels::ScalarType::boolean)) {}

/// An argument of a Kernel. It is indexed like the pointer that a plain callable gets, with bounds checks.
class TracedArray {
 public:
  explicit TracedArray(int argument) : place_(argument) {}

  Traced& operator[](std::ptrdiff_t index) const { return itself()[index]; }
  Traced operator[](const Traced& index) const { return itself()[index]; }
  Traced& operator*() const { return (*this)[0]; }

  /// Its entries, or for a whole row of a map its targets.
  int size() const { return Tape::current().places[place_].children; }
  Traced* begin() const { return Tape::current().contents + Tape::current().places[place_].first_child; }
  Traced* end() const { return begin() + size(); }

 private:
  Traced itself() const { return Traced(Traced::AtPlace{place_}); }
  int place_;
};

inline Traced operator+(const Traced& a, const Traced& b) { return Traced::apply(kernels::Op::add, a, b); }
inline Traced operator-(const Traced& a, const Traced& b) { return Traced::apply(kernels::Op::subtract, a, b); }
inline Traced operator*(const Traced& a, const Traced& b) { return Traced::apply(kernels::Op::multiply, a, b); }
inline Traced operator/(const Traced& a, const Traced& b) { return Traced::apply(kernels::Op::divide, a, b); }
inline Traced operator%(const Traced& a, const Traced& b) { return a.remainder(b); }
inline Traced operator-(const Traced& a) { return Traced::apply(kernels::Op::negate, a); }
inline Traced operator+(const Traced& a) { return a; }

inline TracedCondition operator<(const Traced& a, const Traced& b) { return a.compare(kernels::Op::less, b); }
inline TracedCondition operator<=(const Traced& a, const Traced& b) { return a.compare(kernels::Op::less_equal, b); }
inline TracedCondition operator>(const Traced& a, const Traced& b) { return b < a; }
inline TracedCondition operator>=(const Traced& a, const Traced& b) { return b <= a; }
inline TracedCondition operator==(const Traced& a, const Traced& b) { return a.compare(kernels::Op::equal, b); }
inline TracedCondition operator!=(const Traced& a, const Traced& b) { return a.compare(kernels::Op::not_equal, b); }

/// `condition ? a : b`. Both are computed, and a NaN in the other one does no harm.
inline Traced select(TracedCondition condition, const Traced& a, const Traced& b) {
  return Traced::choose(condition, a, b);
}
constexpr auto select(bool condition, Number auto a, Number auto b) { return condition ? a : b; }

/// As by static_cast, to int, float or double.
template <class T>
Traced cast(const Traced& value) {
  return value.as(kernels::scalar_type_of<T>());
}
template <class T>
constexpr T cast(Number auto value) {
  return static_cast<T>(value);
}

/// These pass a NaN on, while fmin and fmax skip it.
inline Traced min(const Traced& a, const Traced& b) { return Traced::apply(kernels::Op::min, a, b); }
inline Traced max(const Traced& a, const Traced& b) { return Traced::apply(kernels::Op::max, a, b); }
constexpr auto min(Number auto a, Number auto b) { return a < b || std::isnan(a) ? a : b; }
constexpr auto max(Number auto a, Number auto b) { return a > b || std::isnan(a) ? a : b; }

using std::abs, std::acos, std::asin, std::atan, std::atan2, std::cbrt, std::ceil, std::cos, std::cosh, std::erf,
    std::exp, std::expm1, std::fabs, std::floor, std::fmax, std::fmin, std::isnan, std::log, std::log10, std::log1p,
    std::log2, std::pow, std::sin, std::sinh, std::sqrt, std::tan, std::tanh;

inline Traced abs(const Traced& x) { return Traced::apply(kernels::Op::abs, x); }
inline Traced sqrt(const Traced& x) { return Traced::apply(kernels::Op::sqrt, x); }
inline Traced cbrt(const Traced& x) { return Traced::apply(kernels::Op::cbrt, x); }
inline Traced exp(const Traced& x) { return Traced::apply(kernels::Op::exp, x); }
inline Traced expm1(const Traced& x) { return Traced::apply(kernels::Op::expm1, x); }
inline Traced log(const Traced& x) { return Traced::apply(kernels::Op::log, x); }
inline Traced log2(const Traced& x) { return Traced::apply(kernels::Op::log2, x); }
inline Traced log10(const Traced& x) { return Traced::apply(kernels::Op::log10, x); }
inline Traced log1p(const Traced& x) { return Traced::apply(kernels::Op::log1p, x); }
inline Traced sin(const Traced& x) { return Traced::apply(kernels::Op::sin, x); }
inline Traced cos(const Traced& x) { return Traced::apply(kernels::Op::cos, x); }
inline Traced tan(const Traced& x) { return Traced::apply(kernels::Op::tan, x); }
inline Traced asin(const Traced& x) { return Traced::apply(kernels::Op::asin, x); }
inline Traced acos(const Traced& x) { return Traced::apply(kernels::Op::acos, x); }
inline Traced atan(const Traced& x) { return Traced::apply(kernels::Op::atan, x); }
inline Traced sinh(const Traced& x) { return Traced::apply(kernels::Op::sinh, x); }
inline Traced cosh(const Traced& x) { return Traced::apply(kernels::Op::cosh, x); }
inline Traced tanh(const Traced& x) { return Traced::apply(kernels::Op::tanh, x); }
inline Traced erf(const Traced& x) { return Traced::apply(kernels::Op::erf, x); }
inline Traced floor(const Traced& x) { return Traced::apply(kernels::Op::floor, x); }
inline Traced pow(const Traced& x, const Traced& y) { return Traced::apply(kernels::Op::power, x, y); }
inline Traced atan2(const Traced& y, const Traced& x) { return Traced::apply(kernels::Op::atan2, y, x); }
inline Traced ceil(const Traced& x) { return -floor(-x); }
inline Traced fabs(const Traced& x) { return abs(x.as_real()); }
inline TracedCondition isnan(const Traced& x) { return x.compare(kernels::Op::not_equal, x); }
inline Traced fmin(const Traced& a, const Traced& b) { return select(b < a || isnan(a), b, a).as_real(); }
inline Traced fmax(const Traced& a, const Traced& b) { return select(b > a || isnan(a), b, a).as_real(); }

}  // namespace weft::op2
