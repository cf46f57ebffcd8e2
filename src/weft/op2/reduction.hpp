#pragma once

#include <weft/kernels/access.hpp>

#include <limits>

namespace weft::op2 {

/// The value that a reduction by `access` starts from.
template <class T>
constexpr T neutral_value(kernels::Access access) {
  using Limits = std::numeric_limits<T>;
  if (access == kernels::Access::min) return Limits::has_infinity ? Limits::infinity() : Limits::max();
  if (access == kernels::Access::max) return Limits::has_infinity ? -Limits::infinity() : Limits::lowest();
  return T{};
}

/// Folds a contribution into a total. A NaN wins every comparison, so that it stays visible.
template <class T>
constexpr void reduce_into(T& total, T contribution, kernels::Access access) {
  if (access == kernels::Access::inc) {
    total += contribution;
  } else if (contribution != contribution ||  // NOLINT(misc-redundant-expression)
             (access == kernels::Access::min ? contribution < total : contribution > total)) {
    total = contribution;
  }
}

}  // namespace weft::op2
