#pragma once

namespace weft::stencils {

/// Keeps each value in 8 or 16 bits: as 0 exactly, or as the nearest of evenly spaced levels from `min` to `max`.
/// Any other value is an error.
struct Packing {
  int bits;
  double min, max;
};

}  // namespace weft::stencils
