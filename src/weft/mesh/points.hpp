#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <span>

namespace weft::meshing {

/// Coordinates beyond the geometric dimension are zero.
using Point = std::array<double, 3>;

/// A flat array with shape (points, dim).
struct Points {
  Point operator[](std::size_t index) const {
    const double* x = values.data() + index * dim;
    return {x[0], dim > 1 ? x[1] : 0, dim > 2 ? x[2] : 0};
  }
  std::size_t size() const { return values.size() / dim; }

  int dim;
  std::span<const double> values;
};

/// Empty at first.
struct Box {
  void include(const Point& point) { include(Box{point, point}); }
  void include(const Box& other) {
    for (int axis = 0; axis < 3; ++axis) {
      low[axis] = std::min(low[axis], other.low[axis]);
      high[axis] = std::max(high[axis], other.high[axis]);
    }
  }
  bool reaches(const Point& point, double margin) const {
    for (int axis = 0; axis < 3; ++axis) {
      if (point[axis] < low[axis] - margin || point[axis] > high[axis] + margin) return false;
    }
    return true;
  }

  static constexpr double far = std::numeric_limits<double>::infinity();
  Point low{far, far, far}, high{-far, -far, -far};
};

Box bounding_box(const Points& points);

/// The box around those of all ranks. Collective.
Box global_box(const Box& local);

inline Point centroid(const Points& points, std::span<const std::int32_t> vertices) {
  Point sum{};
  for (const std::int32_t vertex : vertices) {
    const Point point = points[vertex];
    sum = {sum[0] + point[0], sum[1] + point[1], sum[2] + point[2]};
  }
  const double weight = 1.0 / static_cast<double>(vertices.size());
  return {weight * sum[0], weight * sum[1], weight * sum[2]};
}

}  // namespace weft::meshing
