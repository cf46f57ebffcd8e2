#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

namespace weft::meshing {

/// Coordinates beyond the geometric dimension are zero.
using Point = std::array<double, 3>;

inline Point operator+(const Point& a, const Point& b) { return {a[0] + b[0], a[1] + b[1], a[2] + b[2]}; }
inline Point operator-(const Point& a, const Point& b) { return {a[0] - b[0], a[1] - b[1], a[2] - b[2]}; }
inline Point operator*(double factor, const Point& a) { return {factor * a[0], factor * a[1], factor * a[2]}; }
inline double dot(const Point& a, const Point& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }
inline Point absolute(const Point& a) { return {std::abs(a[0]), std::abs(a[1]), std::abs(a[2])}; }
inline Point larger(const Point& a, const Point& b) {
  return {std::max(a[0], b[0]), std::max(a[1], b[1]), std::max(a[2], b[2])};
}

/// With the sign +1 and absolute values, this gives the scale of the cross product's rounding errors.
inline Point cross(const Point& a, const Point& b, double sign = -1) {
  return {a[1] * b[2] + sign * a[2] * b[1], a[2] * b[0] + sign * a[0] * b[2], a[0] * b[1] + sign * a[1] * b[0]};
}

/// From a flat array with shape (points, dim), and back.
std::vector<Point> as_points(std::span<const double> coordinates, int dim);
std::vector<double> as_coordinates(std::span<const Point> points, int dim);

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

/// Allows for the last digits of coordinates in a box, and for what a mesh generator's arithmetic loses.
double rounding_tolerance(const Box& box);

}  // namespace weft::meshing
