#pragma once

#include <weft/kernels/operation.hpp>
#include <weft/kernels/scalar_type.hpp>

#include <cstdint>
#include <span>
#include <vector>

namespace weft::op2 {

class Traced;

/// What a traced kernel has done, step by step. It is cheap enough to record at every launch, which shows whether the
/// kernel still does the same. A value is known by the number of its step, or by ~p if it is what place p started with.
struct Tape {
  enum class Kind : std::uint8_t {
    literal,     ///< of `type`; b and c are the halves of a double
    operation,   ///< `op` on a, b and c
    cast,        ///< a as `type`
    real,        ///< a, as a double if it is an int
    index,       ///< a, which must be whole
    remainder,   ///< of a and b
    assignment,  ///< of a to place b
    variable,    ///< a, assigned to a local variable that held b
  };

  /// A whole number that is held as a double, since C++ would not compute with it as an int, or perhaps not.
  enum class Doubt : std::uint8_t {
    none,
    variable,  ///< from `T x = 1`, where the same T stands for all types
    wide,      ///< from a long or an unsigned
  };

  /// It has no padding, so tapes compare as bytes.
  struct Step {
    Kind kind;
    kernels::Op op = {};
    kernels::ScalarType type = {};
    Doubt doubt = Doubt::none;
    std::int32_t a = 0, b = 0, c = 0;
  };

  /// An argument, a row of one or an entry. An entry has no children.
  struct Place {
    int argument;
    int entry = -1;
    int first_child = 0, children = 0;
    kernels::ScalarType type;
  };

  /// What a kernel has done wrong; to an argument, or else -1.
  struct Fault {
    int argument;
    const char* description;
    std::int64_t index = -1, size = -1;
  };

  const Place* places = nullptr;
  Traced* contents = nullptr;  ///< of each place

  /// The one that is being recorded. Throws if there is none.
  static Tape& current() {
    if (recording == nullptr) refuse_outside_kernel();
    return *recording;
  }
  static Tape* recording;

  std::span<const Step> steps() const { return {steps_.data(), count_}; }
  void rewind() { count_ = 0; }

  std::int32_t record(Step step) {
    if (count_ == steps_.size()) grow();
    steps_[count_] = step;
    return static_cast<std::int32_t>(count_++);
  }

 private:
  void grow();
  [[noreturn]] static void refuse_outside_kernel();

  std::vector<Step> steps_;
  std::size_t count_ = 0;
};

}  // namespace weft::op2
