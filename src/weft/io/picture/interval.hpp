#pragma once

#include <algorithm>
#include <limits>

namespace weft::io {

/// A range of numbers, which starts empty.
struct Interval {
  double low = std::numeric_limits<double>::infinity(), high = -std::numeric_limits<double>::infinity();

  bool empty() const { return low > high; }
  double length() const { return high - low; }
  /// 0 at the low end and 1 at the high one. Halving keeps the differences finite.
  double fraction(double value) const { return (value / 2 - low / 2) / (high / 2 - low / 2); }

  void include(double value) {
    low = std::min(low, value);
    high = std::max(high, value);
  }
};

}  // namespace weft::io
