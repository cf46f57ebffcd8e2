#pragma once

#include <weft/kernels/emit/binding.hpp>
#include <weft/kernels/kernel.hpp>
#include <weft/op2/loop.hpp>

#include <vector>

namespace weft::op2 {

/// A loop's arguments as generated code sees them.
struct BoundLoop {
  kernels::Bindings bindings;
  std::vector<const void*> pointers;
  /// Pairs of a position in `pointers` and the argument whose entry of a LoopBody's `data` belongs there.
  std::vector<std::pair<int, int>> data_pointers;
};

/// Throws if the arguments do not fit the parameters.
BoundLoop bind_arguments(const Loop& loop, const std::vector<kernels::Parameter>& parameters);

}  // namespace weft::op2
