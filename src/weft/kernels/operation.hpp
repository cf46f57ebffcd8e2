#pragma once

#include <cstdint>
#include <span>

namespace weft::kernels {

enum class Op : std::uint8_t {
  // Leaves
  literal,
  symbol,  ///< stands for something that a front end replaces before the passes run
  table,
  load,
  // Structure
  label,           ///< its operand, under a name that it can be differentiated by
  sum,             ///< over an index
  transform,       ///< known matrices times its operands, along an index
  matrix_product,  ///< the same with a long index and one more free one, and so scheduled otherwise
  // Applied to values
  add,
  subtract,
  multiply,
  divide,
  negate,
  power,
  sqrt,
  exp,
  log,
  sin,
  cos,
  tan,
  asin,
  acos,
  atan,
  atan2,
  sinh,
  cosh,
  tanh,
  cbrt,
  log2,
  log10,
  log1p,
  expm1,
  floor,
  erf,
  abs,
  min,
  max,
  convert,  ///< to the node's type
  less,
  less_equal,
  equal,
  not_equal,
  logical_and,
  logical_or,
  logical_not,
  select,
};

constexpr bool has_matrices(Op op) { return op == Op::transform || op == Op::matrix_product; }
constexpr bool is_pointwise(Op op) { return op >= Op::add; }
constexpr bool yields_boolean(Op op) { return op >= Op::less && op <= Op::logical_not; }
constexpr bool is_commutative(Op op) { return op == Op::add || op == Op::multiply; }

/// A pointwise operation's operator or function in C.
const char* spelling(Op op);

/// A pointwise operation's value. Booleans are 0 and 1.
double evaluate(Op op, std::span<const double> operands);

}  // namespace weft::kernels
