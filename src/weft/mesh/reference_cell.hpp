#pragma once

#include <weft/mesh/cell_type.hpp>
#include <weft/mesh/points.hpp>

#include <cstdint>
#include <span>
#include <vector>

// The geometry of the reference cells: unit simplices, and their products.
namespace weft::meshing {

/// The simplices of which a cell is the product, in the order of its axes.
std::vector<CellType> factors(CellType type);

std::span<const Point> reference_vertices(CellType type);
Point reference_centre(CellType type);

/// The vertex at the origin, and those at the ends of the axes.
std::span<const int> axis_vertices(CellType type);

/// A linear function that is 0 on a facet and 1 at all other vertices. The length of its gradient is the size of that
/// facet over the size of a reference cell of its shape.
struct FacetDistance {
  double operator()(const Point& point) const { return constant + dot(gradient, point); }
  double constant;
  Point gradient;
};

/// One for each facet. On a simplex they are the barycentric coordinates.
std::span<const FacetDistance> facet_distances(CellType type);

/// Those of some points that lie inside each entity, by its dimension and number.
std::vector<std::vector<std::vector<int>>> points_by_entity(CellType type, std::span<const Point> points);

/// The ways to list a cell's vertices, starting with the given one. Vertex i of each is the given `symmetry[i]`.
const std::vector<std::vector<int>>& symmetries(CellType type);

/// The symmetry that lists vertices with these numbers in the lexicographically least way, on which all ranks agree.
int least_symmetry(CellType type, std::span<const std::int64_t> numbers);

/// An affine map of a reference shape onto a part of a reference cell, or onto all of it.
class Embedding {
 public:
  /// Takes the shape's vertices to these points.
  Embedding(CellType shape, std::span<const Point> corners);

  /// Onto an entity whose vertices are listed by one of its symmetries.
  Embedding(CellType cell, int dim, int entity, int symmetry = 0);

  Point operator()(const Point& point) const;
  const Point& axis(int number) const { return axes_[number]; }

  /// For each of some points of the shape, which of the cell's `nodes` lies at its image.
  std::vector<int> find(std::span<const Point> points, std::span<const Point> nodes) const;

 private:
  Point origin_;
  std::array<Point, 3> axes_{};
};

}  // namespace weft::meshing
