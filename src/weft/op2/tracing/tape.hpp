#pragma once

#include <weft/kernels/operation.hpp>
#include <weft/kernels/scalar_type.hpp>

#include <cstdint>
#include <vector>

namespace weft::op2 {

class Traced;

/// What a traced kernel has done, step by step. It is cheap enough to record at every launch, which shows whether the
/// kernel still does the same. A value is known by the number of its step, or by ~p if it is what place p started with.
struct Tape {
  enum class Kind : std::uint8_t {
    literal,    ///< of `type`; b and c are the halves of a double
    operation,  ///< `op` on a, b and c
    cast,       ///< a as `type`
    real,  ///< a, as a double if it is an int
    remainder,  ///< of a and b
    assignment, ///< of a to place b
  };
  struct Step {
    Kind kind;
    kernels::Op op = {};
    kernels::ScalarType type = {};
    std::uint8_t padding = 0;  // so that tapes compare as bytes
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

  static constexpr std::size_t max_steps = 200'000;

  std::vector<Step> steps;
  const Place* places = nullptr;
  Traced* contents = nullptr;  ///< of each place

  /// The one that is being recorded. Throws if there is none.
  static Tape& current() {
    if (recording == nullptr) refuse_outside_kernel();
    return *recording;
  }
  static Tape* recording;

  std::int32_t record(const Step& step);

 private:
  [[noreturn]] static void refuse_outside_kernel();
};

}  // namespace weft::op2
