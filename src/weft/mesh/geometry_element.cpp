#include <weft/mesh/geometry_element.hpp>

#include <weft/base/fail.hpp>

#include <cmath>
#include <map>
#include <mutex>

namespace weft::meshing {
namespace {

/// Fastest in x.
std::vector<Point> lattice(CellType type, int degree) {
  const auto steps = [&](int axis) { return axis < dimension(type) ? degree : 0; };
  std::vector<Point> points;
  for (int k = 0; k <= steps(2); ++k) {
    for (int j = 0; j <= steps(1); ++j) {
      for (int i = 0; i <= steps(0); ++i) {
        const Point point{1.0 * i / degree, 1.0 * j / degree, 1.0 * k / degree};
        const auto admits = [&](const FacetDistance& distance) { return distance(point) * degree > -0.5; };
        if (std::ranges::all_of(facet_distances(type), admits)) points.push_back(point);
      }
    }
  }
  return points;
}

std::vector<Point> geometry_nodes(CellType type, int degree) {
  const std::vector<Point> points = lattice(type == CellType::prism ? CellType::interval : type, degree);
  std::vector<Point> nodes;
  if (type == CellType::prism) {
    for (const Point& level : points) {
      for (const Point& below : geometry_nodes(CellType::triangle, degree))
        nodes.push_back({below[0], below[1], level[0]});
    }
  } else if (is_simplex(type)) {
    for (const auto& entities : points_by_entity(type, points)) {
      for (const std::vector<int>& inside : entities) {
        for (const int k : inside) nodes.push_back(points[k]);
      }
    }
  } else {
    nodes = points;
  }
  return nodes;
}

}  // namespace

const GeometryElement& GeometryElement::get(CellType type, int degree) {
  if (degree < 1 || degree > max_geometry_degree)
    fail("the geometry of cells has a degree from 1 to {}, not {}", max_geometry_degree, degree);
  static std::recursive_mutex mutex;
  static std::map<std::pair<CellType, int>, GeometryElement> known;
  const std::scoped_lock lock(mutex);
  const auto found = known.find({type, degree});
  if (found != known.end()) return found->second;
  return known.emplace(std::pair(type, degree), GeometryElement(type, degree)).first->second;
}

GeometryElement::GeometryElement(CellType type, int degree)
    : type_(type),
      dimension_(weft::dimension(type)),
      degree_(degree),
      nodes_(geometry_nodes(type, degree)),
      vertex_nodes_(Embedding(type, reference_vertices(type)).find(reference_vertices(type), nodes_)) {
  for (const Point& node : nodes_) {
    std::ranges::transform(facet_distances(type), steps_.emplace_back().begin(),
                           [&](const FacetDistance& distance) { return std::lround(distance(node) * degree); });
    if (degree > 1) straight_at_nodes_.push_back(get(type, 1).evaluate(node));
  }
  samples_.push_back(evaluate(reference_centre(type)));
  if (is_affine()) return;
  for (const Point& point : lattice(type, 2 * degree)) samples_.push_back(evaluate(point));
}

// A basis function vanishes on each plane of nodes that lies between its own node and a facet.
void GeometryElement::evaluate(const Point& point, Basis& basis) const {
  const std::span<const FacetDistance> facets = facet_distances(type_);
  std::array<std::array<BasisFunction, max_geometry_degree + 1>, 6> planes;  // by facet, and by how many
  for (std::size_t f = 0; f < facets.size(); ++f) {
    planes[f][0] = {1, {}};
    for (int n = 1; n <= degree_; ++n) {
      const auto& [value, gradient] = planes[f][n - 1];
      const double factor = (degree_ * facets[f](point) - (n - 1)) / n;
      planes[f][n] = {value * factor, factor * gradient + (value * degree_ / n) * facets[f].gradient};
    }
  }
  basis.assign(nodes_.size(), {1, {}});
  for (std::size_t k = 0; k < nodes_.size(); ++k) {
    for (std::size_t f = 0; f < facets.size(); ++f) {
      const auto& [value, gradient] = planes[f][steps_[k][f]];
      basis[k] = {basis[k].value * value, value * basis[k].gradient + basis[k].value * gradient};
    }
  }
}

GeometryElement::Basis GeometryElement::evaluate(const Point& point) const {
  Basis basis;
  evaluate(point, basis);
  return basis;
}

}  // namespace weft::meshing
