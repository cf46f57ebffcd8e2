#pragma once

#include <weft/op2/tracing/tape.hpp>

#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <type_traits>

// The values that a Kernel's lambda computes with, and their operators.
namespace weft::op2 {

class Traced;
class TracedCondition;

template <class T>
concept Number = std::is_arithmetic_v<T> || (std::is_enum_v<T> && std::convertible_to<T, double>);

/// Anything that an operation takes: a traced value, a condition as 1 or 0, or a plain number of its own type.
class Operand {
 public:
  Operand(const Traced& value);
  Operand(const TracedCondition& condition);
  template <Number T>
  Operand(T value) : Operand(value, std::is_same_v<decltype(+value), int> ? Tape::Doubt::none : Tape::Doubt::wide) {}

  std::int32_t number() const { return value_; }
  Traced as(kernels::ScalarType type) const;
  Traced as_real() const;

 private:
  friend class Traced;
  template <Number T>
  Operand(T value, Tape::Doubt doubt) {
    using enum kernels::ScalarType;
    if (std::is_floating_point_v<T>) doubt = Tape::Doubt::none;
    const bool is_int = !std::is_floating_point_v<T> && doubt == Tape::Doubt::none;
    const auto [b, c] = std::bit_cast<std::array<std::int32_t, 2>>(static_cast<double>(value));
    value_ = Tape::current().record({Tape::Kind::literal,
                                     {},
                                     is_int                     ? int32
                                     : std::is_same_v<T, float> ? float32
                                                                : float64,
                                     doubt,
                                     0,
                                     b,
                                     c});
  }

  std::int32_t value_;
};

/// The outcome of a comparison, which differs from element to element.
class TracedCondition {
 public:
  /// Whether it is not zero.
  template <class T>
    requires Number<T> || std::same_as<T, Traced>
  TracedCondition(const T& value)
      : TracedCondition(kernels::Op::not_equal, Operand(value).number(), Operand(0.0).number()) {}

  TracedCondition(kernels::Op op, std::int32_t a, std::int32_t b = 0)
      : value_(Tape::current().record({.kind = Tape::Kind::operation, .op = op, .a = a, .b = b})) {}

  template <class Unknown = void>
  explicit operator bool() const {
    static_assert(!std::is_void_v<Unknown>,
                  "a Kernel cannot branch on a traced value: use op2::select(condition, a, b)");
    return false;
  }

  std::int32_t number() const { return value_; }

 private:
  std::int32_t value_;
};

/// An int, float or double, which keeps the type that it starts with and follows C++'s rules of promotion. For a whole
/// row of a map, `x[k]` stands for a pointer, as in `x[k][0]`.
class Traced {
 public:
  Traced() : Traced(0) {}
  /// One that starts at an integer may turn out to be of any type.
  template <Number T>
  Traced(T value) : value_(Operand(value, Tape::Doubt::variable).number()) {}
  Traced(const TracedCondition& condition) : value_(Operand(condition).number()) {}

  Traced(const Traced& other) : value_(other.value_) {}
  Traced& operator=(const Traced& other) & { return assign(other); }  // NOLINT(bugprone-unhandled-self-assignment)
  Traced& operator=(Number auto value) & { return assign(value); }
  Traced& operator+=(Operand other) & { return assign(apply(kernels::Op::add, *this, other)); }
  Traced& operator-=(Operand other) & { return assign(apply(kernels::Op::subtract, *this, other)); }
  Traced& operator*=(Operand other) & { return assign(apply(kernels::Op::multiply, *this, other)); }
  Traced& operator/=(Operand other) & { return assign(apply(kernels::Op::divide, *this, other)); }
  Traced& operator%=(Operand other) & {
    return assign(from({.kind = Tape::Kind::remainder, .a = value_, .b = other.number()}));
  }
  Traced& operator++() & { return *this += 1; }
  Traced& operator--() & { return *this -= 1; }
  Traced operator++(int) & {
    const Traced old = *this;
    ++*this;
    return old;
  }
  Traced operator--(int) & {
    const Traced old = *this;
    --*this;
    return old;
  }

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

  // What the operators and functions are made of.
  std::int32_t number() const { return value_; }
  static Traced from(Tape::Step step) { return Traced(Numbered{Tape::current().record(step)}); }
  static Traced apply(kernels::Op op, Operand a) {
    return from({.kind = Tape::Kind::operation, .op = op, .a = a.number()});
  }
  static Traced apply(kernels::Op op, Operand a, Operand b) {
    return from({.kind = Tape::Kind::operation, .op = op, .a = a.number(), .b = b.number()});
  }

 private:
  friend class TracedArray;
  friend class Signature;
  struct Numbered {
    std::int32_t value;
  };
  explicit Traced(Numbered numbered) : value_(numbered.value) {}
  [[noreturn]] void refuse_index(std::ptrdiff_t index) const;

  Traced& assign(Operand other) {
    Tape& tape = Tape::current();
    if (place_ >= 0) {
      value_ = tape.record({.kind = Tape::Kind::assignment, .a = other.number(), .b = place_});
    } else if (other.number() < 0 && tape.places[~other.number()].entry < 0) {
      value_ = other.number();  // a row
    } else {
      value_ = tape.record({.kind = Tape::Kind::variable, .a = other.number(), .b = value_});
    }
    return *this;
  }

  std::int32_t value_;
  std::int32_t place_ = -1;  // none for a local variable
};

inline Operand::Operand(const Traced& value) : value_(value.number()) {}
inline Operand::Operand(const TracedCondition& condition)
    : value_(Tape::current().record(
          {.kind = Tape::Kind::cast, .type = kernels::ScalarType::int32, .a = condition.number()})) {}
inline Traced Operand::as(kernels::ScalarType type) const {
  return Traced::from({.kind = Tape::Kind::cast, .type = type, .a = value_});
}
inline Traced Operand::as_real() const { return Traced::from({.kind = Tape::Kind::real, .a = value_}); }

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
  Traced itself() const { return Traced(Traced::Numbered{~place_}); }
  int place_;
};

inline Traced operator+(Operand a, Operand b) { return Traced::apply(kernels::Op::add, a, b); }
inline Traced operator-(Operand a, Operand b) { return Traced::apply(kernels::Op::subtract, a, b); }
inline Traced operator*(Operand a, Operand b) { return Traced::apply(kernels::Op::multiply, a, b); }
inline Traced operator/(Operand a, Operand b) { return Traced::apply(kernels::Op::divide, a, b); }
inline Traced operator%(Operand a, Operand b) {
  return Traced::from({.kind = Tape::Kind::remainder, .a = a.number(), .b = b.number()});
}
inline Traced operator-(Operand a) { return Traced::apply(kernels::Op::negate, a); }
inline Traced operator+(const Traced& a) { return a; }

inline TracedCondition operator<(Operand a, Operand b) { return {kernels::Op::less, a.number(), b.number()}; }
inline TracedCondition operator<=(Operand a, Operand b) { return {kernels::Op::less_equal, a.number(), b.number()}; }
inline TracedCondition operator>(Operand a, Operand b) { return {kernels::Op::less, b.number(), a.number()}; }
inline TracedCondition operator>=(Operand a, Operand b) { return {kernels::Op::less_equal, b.number(), a.number()}; }
inline TracedCondition operator==(Operand a, Operand b) { return {kernels::Op::equal, a.number(), b.number()}; }
inline TracedCondition operator!=(Operand a, Operand b) { return {kernels::Op::not_equal, a.number(), b.number()}; }

template <class T>
concept TracedTruth = std::same_as<T, Traced> || std::same_as<T, TracedCondition>;

template <class A, class B>
  requires TracedTruth<A> || TracedTruth<B>
TracedCondition operator&&(const A& a, const B& b) {
  return {kernels::Op::logical_and, TracedCondition(a).number(), TracedCondition(b).number()};
}
template <class A, class B>
  requires TracedTruth<A> || TracedTruth<B>
TracedCondition operator||(const A& a, const B& b) {
  return {kernels::Op::logical_or, TracedCondition(a).number(), TracedCondition(b).number()};
}
TracedCondition operator!(const TracedTruth auto& a) { return {kernels::Op::logical_not, TracedCondition(a).number()}; }

}  // namespace weft::op2
