#include <weft/mesh/reference_cell.hpp>

#include <weft/base/fail.hpp>

#include <algorithm>
#include <cmath>

namespace weft::meshing {
namespace {

constexpr double coincidence = 1e-9;  // far above rounding, and far below the distance between any two nodes

struct ReferenceGeometry {
  std::vector<Point> vertices;
  std::vector<int> axis_vertices;
  std::vector<FacetDistance> facets;
};

const ReferenceGeometry& reference_geometry(CellType type) {
  constexpr FacetDistance x{0, {1, 0, 0}}, y{0, {0, 1, 0}}, z{0, {0, 0, 1}}, slope{1, {-1, -1, 0}};
  constexpr FacetDistance far_x{1, {-1, 0, 0}}, far_y{1, {0, -1, 0}}, far_z{1, {0, 0, -1}};
  static const std::array<ReferenceGeometry, 7> cells{{
      {{{0, 0, 0}}, {0}, {}},
      {{{0, 0, 0}, {1, 0, 0}}, {0, 1}, {x, far_x}},
      {{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}, {0, 1, 2}, {slope, x, y}},
      {{{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0}}, {0, 1, 3}, {x, far_x, y, far_y}},
      {{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, {0, 1, 2, 3}, {{1, {-1, -1, -1}}, x, y, z}},
      {{{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0}, {0, 0, 1}, {1, 0, 1}, {1, 1, 1}, {0, 1, 1}},
       {0, 1, 3, 4},
       {x, far_x, y, far_y, z, far_z}},
      {{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {1, 0, 1}, {0, 1, 1}}, {0, 1, 2, 3}, {slope, x, y, z, far_z}},
  }};
  return cells[static_cast<std::size_t>(type)];
}

/// A bit for each facet that a point lies on.
unsigned facets_through(CellType type, const Point& point) {
  unsigned bits = 0;
  for (const FacetDistance& distance : facet_distances(type)) bits = 2 * bits + (distance(point) < coincidence ? 1 : 0);
  return bits;
}

/// Tries every vertex as the origin and as the end of each axis.
std::vector<std::vector<int>> find_symmetries(CellType type) {
  const std::span<const Point> vertices = reference_vertices(type);
  const int count = vertex_count(type);
  std::vector<std::vector<int>> found;
  std::vector<Point> corners(count);
  std::vector<int> images;
  for (int choice = 0, choices = static_cast<int>(std::pow(count, dimension(type) + 1)); choice < choices; ++choice) {
    for (int digits = choice; const int vertex : axis_vertices(type)) {
      corners[vertex] = vertices[digits % count];
      digits /= count;
    }
    const Embedding map(type, corners);
    images.clear();
    for (const Point& vertex : vertices) {
      const auto image = static_cast<int>(std::ranges::find(vertices, map(vertex)) - vertices.begin());
      if (image == count || std::ranges::count(images, image) > 0) break;
      images.push_back(image);
    }
    if (std::ssize(images) == count) found.push_back(images);
  }
  std::ranges::sort(found);
  return found;
}

std::vector<Point> entity_corners(CellType cell, int dim, int entity, int symmetry) {
  std::vector<Point> corners;
  for (const int corner : symmetries(entity_type(cell, dim, entity))[symmetry])
    corners.push_back(reference_vertices(cell)[entity_vertices(cell, dim)[entity][corner]]);
  return corners;
}

}  // namespace

std::vector<CellType> factors(CellType type) {
  if (is_simplex(type)) return {type};
  if (type == CellType::prism) return {CellType::triangle, CellType::interval};
  std::vector intervals(dimension(type), CellType::interval);
  return intervals;
}

std::span<const Point> reference_vertices(CellType type) { return reference_geometry(type).vertices; }
std::span<const int> axis_vertices(CellType type) { return reference_geometry(type).axis_vertices; }
std::span<const FacetDistance> facet_distances(CellType type) { return reference_geometry(type).facets; }

Point reference_centre(CellType type) {
  Point sum{};
  for (const Point& vertex : reference_vertices(type)) sum = sum + vertex;
  return (1.0 / vertex_count(type)) * sum;
}

std::vector<std::vector<std::vector<int>>> points_by_entity(CellType type, std::span<const Point> points) {
  std::vector<std::vector<std::vector<int>>> inside(dimension(type) + 1);
  for (int dim = 0; dim <= dimension(type); ++dim) {
    for (const std::vector<int>& corners : entity_vertices(type, dim)) {
      unsigned facets = ~0U;
      for (const int corner : corners) facets &= facets_through(type, reference_vertices(type)[corner]);
      std::vector<int>& found = inside[dim].emplace_back();
      for (int k = 0; k < std::ssize(points); ++k) {
        if (facets_through(type, points[k]) == facets) found.push_back(k);
      }
    }
  }
  return inside;
}

const std::vector<std::vector<int>>& symmetries(CellType type) {
  static const auto all = [] {
    std::array<std::vector<std::vector<int>>, 7> by_type;
    for (int index = 0; auto& list : by_type) list = find_symmetries(static_cast<CellType>(index++));
    return by_type;
  }();
  return all[static_cast<std::size_t>(type)];
}

int least_symmetry(CellType type, std::span<const std::int64_t> numbers) {
  const auto& all = symmetries(type);
  const auto number = [&](int corner) { return numbers[corner]; };
  const auto is_less = [&](const std::vector<int>& a, const std::vector<int>& b) {
    return std::ranges::lexicographical_compare(a, b, {}, number, number);
  };
  // They are sorted, and equally many start at each vertex.
  const std::ptrdiff_t each = std::ssize(all) / std::ssize(numbers);
  const auto first = all.begin() + each * (std::ranges::min_element(numbers) - numbers.begin());
  return static_cast<int>(std::min_element(first, first + each, is_less) - all.begin());
}

Embedding::Embedding(CellType shape, std::span<const Point> corners) : origin_(corners[0]) {
  for (int axis = 0; const int vertex : axis_vertices(shape).subspan(1)) axes_[axis++] = corners[vertex] - origin_;
}

Embedding::Embedding(CellType cell, int dim, int entity, int symmetry)
    : Embedding(entity_type(cell, dim, entity), entity_corners(cell, dim, entity, symmetry)) {}

Point Embedding::operator()(const Point& point) const {
  return origin_ + point[0] * axes_[0] + point[1] * axes_[1] + point[2] * axes_[2];
}

std::vector<int> Embedding::find(std::span<const Point> points, std::span<const Point> nodes) const {
  std::vector<int> found;
  found.reserve(points.size());
  for (const Point& point : points) {
    const auto is_there = [image = (*this)(point)](const Point& node) {
      return dot(node - image, node - image) < coincidence * coincidence;
    };
    const auto node = std::ranges::find_if(nodes, is_there);
    invariant(node != nodes.end(), "the nodes of an element are symmetric");
    found.push_back(static_cast<int>(node - nodes.begin()));
  }
  return found;
}

}  // namespace weft::meshing
