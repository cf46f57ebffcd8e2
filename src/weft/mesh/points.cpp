#include <weft/mesh/points.hpp>

#include <weft/base/communicator.hpp>

namespace weft::meshing {

Box bounding_box(const Points& points) {
  Box box;
  for (std::size_t i = 0, count = points.size(); i < count; ++i) box.include(points[i]);
  return box;
}

Box global_box(const Box& local) {
  Box box;
  for (const Box& other : world().all_gather(local)) box.include(other);
  return box;
}

double rounding_tolerance(const Box& box) {
  double tolerance = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const double magnitude = std::max(std::abs(box.low[axis]), std::abs(box.high[axis]));
    const double extent = box.high[axis] - box.low[axis];
    tolerance = std::max(tolerance, 8 * std::numeric_limits<double>::epsilon() * magnitude + 1e-13 * extent);
  }
  return tolerance;
}

std::vector<Point> as_points(std::span<const double> coordinates, int dim) {
  const Points flat{dim, coordinates};
  std::vector<Point> points(flat.size());
  for (std::size_t i = 0; i < points.size(); ++i) points[i] = flat[i];
  return points;
}

std::vector<double> as_coordinates(std::span<const Point> points, int dim) {
  std::vector<double> coordinates;
  for (const Point& point : points) coordinates.insert(coordinates.end(), point.begin(), point.begin() + dim);
  return coordinates;
}

}  // namespace weft::meshing
