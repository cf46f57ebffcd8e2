#pragma once

#include <weft/kernels/emit/binding.hpp>
#include <weft/op2/loop.hpp>

#include <vector>

namespace weft::op2 {

/// A loop's arguments as generated code sees them.
struct BoundLoop {
  kernels::Bindings bindings;
  std::vector<const void*> pointers;
  /// Pairs of a position in `pointers` and the argument whose values, partial result or row starts belong there.
  std::vector<std::pair<int, int>> data_pointers;
};

BoundLoop bind_arguments(const Loop& loop);

}  // namespace weft::op2
