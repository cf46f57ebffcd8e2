#pragma once

#include <weft/io/picture/interval.hpp>

#include <string>
#include <vector>

namespace weft::io {

struct Tick {
  double fraction;  ///< of the way along the range
  std::string label;
};

/// Round numbers that cut a range into at most `parts`, with as many digits as tell them apart.
std::vector<Tick> round_ticks(const Interval& range, int parts);

/// A number from a range, with enough digits to show where in it it lies.
std::string number_label(double value, const Interval& range);

}  // namespace weft::io
