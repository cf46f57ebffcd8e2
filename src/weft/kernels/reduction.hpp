#pragma once

#include <weft/kernels/access.hpp>
#include <weft/kernels/operation.hpp>

#include <limits>

namespace weft::kernels {

/// The value that a reduction by `access` starts from.
template <class T>
constexpr T neutral_value(Access access) {
  using Limits = std::numeric_limits<T>;
  if (access == Access::min) return Limits::has_infinity ? Limits::infinity() : Limits::max();
  if (access == Access::max) return Limits::has_infinity ? -Limits::infinity() : Limits::lowest();
  return T{};
}

constexpr Op combining_op(Access access) {
  return access == Access::inc ? Op::add : access == Access::min ? Op::min : Op::max;
}

/// Folds a contribution into a total. A NaN wins every comparison, so that it stays visible.
template <class T>
constexpr void reduce_into(T& total, T contribution, Access access) {
  if (access == Access::inc) {
    total += contribution;
  } else if (contribution != contribution ||  // NOLINT(misc-redundant-expression)
             (access == Access::min ? contribution < total : contribution > total)) {
    total = contribution;
  }
}

}  // namespace weft::kernels
