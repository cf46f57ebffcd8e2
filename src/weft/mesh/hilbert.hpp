#pragma once

#include <weft/mesh/cell_shape.hpp>

#include <cstdint>
#include <span>
#include <vector>

namespace weft::meshing {

/// A Hilbert curve through the smallest cube around a box.
class HilbertCurve {
 public:
  /// Positions along the curve take at most `bits` bits, up to 63.
  HilbertCurve(int dim, const Box& box, int bits);

  std::uint64_t position(const Point& point) const;

 private:
  int dim_, levels_per_step_, steps_;
  std::span<const std::uint16_t> table_;
  Point origin_;
  double scale_, last_;
};

/// The cells in the order in which a Hilbert curve passes their centroids.
std::vector<std::int32_t> curve_order(const CellShapes& cells);

}  // namespace weft::meshing
