#pragma once

#include <weft/mesh/points.hpp>

#include <array>
#include <cstdint>
#include <span>

namespace weft::meshing {

/// The geometry of a straight cell that has the dimension of its space.
class Simplex {
 public:
  Simplex(const Points& points, std::span<const std::int32_t> vertices);

  /// Whether rounding the coordinates could account for all of the volume.
  bool is_degenerate() const;

  /// The weight of one vertex in `point`. Those of vertices 1, 2, 3 are its reference coordinates.
  double barycentric(int vertex, const Point& point) const;

  /// How much that weight can change when each coordinate of the point changes by 1.
  double sensitivity(int vertex) const;

 private:
  Point gradient(int vertex) const;

  int dim_;
  Point origin_, magnitude_;
  std::array<Point, 3> edges_{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};  // unit vectors fill the missing dimensions
  std::array<Point, 3> normals_;
  double determinant_;
};

}  // namespace weft::meshing
