#include <weft/mesh/simplex.hpp>

#include <cmath>
#include <limits>

namespace weft::meshing {
namespace {

double dot(const Point& a, const Point& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }
Point difference(const Point& a, const Point& b) { return {a[0] - b[0], a[1] - b[1], a[2] - b[2]}; }
Point absolute(const Point& a) { return {std::abs(a[0]), std::abs(a[1]), std::abs(a[2])}; }

/// With sign -1 the cross product; with +1 and absolute values, the scale of its rounding errors.
Point cross(const Point& a, const Point& b, double sign) {
  return {a[1] * b[2] + sign * a[2] * b[1], a[2] * b[0] + sign * a[0] * b[2], a[0] * b[1] + sign * a[1] * b[0]};
}

}  // namespace

Simplex::Simplex(const Points& points, std::span<const std::int32_t> vertices)
    : dim_(points.dim), origin_(points[vertices[0]]), magnitude_(absolute(origin_)) {
  for (int i = 0; i < dim_; ++i) {
    const Point corner = points[vertices[i + 1]];
    edges_[i] = difference(corner, origin_);
    for (int axis = 0; axis < 3; ++axis) magnitude_[axis] = std::max(magnitude_[axis], std::abs(corner[axis]));
  }
  normals_ = {cross(edges_[1], edges_[2], -1), cross(edges_[2], edges_[0], -1), cross(edges_[0], edges_[1], -1)};
  determinant_ = dot(edges_[0], normals_[0]);
}

bool Simplex::is_degenerate() const {
  double noise = 0;
  for (int i = 0; i < dim_; ++i) {
    noise += dot(magnitude_, cross(absolute(edges_[(i + 1) % 3]), absolute(edges_[(i + 2) % 3]), +1));
  }
  return !(std::abs(determinant_) > 4 * std::numeric_limits<double>::epsilon() * noise);
}

Point Simplex::gradient(int vertex) const {
  Point normal{};
  if (vertex > 0) {
    normal = normals_[vertex - 1];
  } else {
    for (int i = 0; i < dim_; ++i) normal = difference(normal, normals_[i]);
  }
  return {normal[0] / determinant_, normal[1] / determinant_, normal[2] / determinant_};
}

double Simplex::barycentric(int vertex, const Point& point) const {
  return (vertex == 0 ? 1 : 0) + dot(gradient(vertex), difference(point, origin_));
}

double Simplex::sensitivity(int vertex) const { return dot(absolute(gradient(vertex)), {1, 1, 1}); }

}  // namespace weft::meshing
