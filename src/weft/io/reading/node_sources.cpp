#include <weft/io/reading/node_sources.hpp>

#include <weft/mesh/geometry_element.hpp>

namespace weft::reading {
namespace {

using namespace meshing;

std::vector<Point> reference_places(const ElementType& type) {
  const std::span<const Point> corners = reference_vertices(*type.shape);
  std::vector<Point> places(corners.begin(), corners.end());
  for (std::size_t word = 0; std::ssize(places) < type.nodes; word += type.dimension + 1) {
    Point& place = places.emplace_back();
    for (int axis = 0; axis < type.dimension; ++axis)
      place[axis] = 1.0 * (type.places[word + axis] - '0') / type.degree;
  }
  return places;
}

/// A serendipity map is the blend of its edges: each counts as much as its two ends do in the straight map, at the
/// place that divides it in their ratio. That counts every corner once for each dimension, so the surplus comes off.
std::vector<NodeSource> blend_of_edges(CellType shape, const Point& point, std::span<const Point> places) {
  const GeometryElement& straight = GeometryElement::get(shape, 1);
  const GeometryElement::Basis basis = straight.evaluate(point);
  const auto share = [&](int corner) { return basis[straight.vertex_nodes()[corner]].value; };
  const Embedding identity(shape, reference_vertices(shape));
  std::vector<NodeSource> sum;
  for (const std::vector<int>& ends : entity_vertices(shape, 1)) {
    const double weight = share(ends[0]) + share(ends[1]);
    if (weight < 1e-9) continue;
    const Point place = (1 / weight) * (share(ends[0]) * places[ends[0]] + share(ends[1]) * places[ends[1]]);
    sum.push_back({identity.find({&place, 1}, places)[0], weight});
  }
  for (int corner = 0, corners = vertex_count(shape); corner < corners; ++corner)
    sum.push_back({corner, (1 - dimension(shape)) * share(corner)});
  return sum;
}

}  // namespace

bool determines_cell(const ElementType& type) {
  const bool has_triangles = type.shape != CellType::quadrilateral && type.shape != CellType::hexahedron;
  return type.degree < 3 || !has_triangles || type.nodes == GeometryElement::get(*type.shape, type.degree).node_count();
}

std::vector<std::vector<NodeSource>> node_sources(const ElementType& type) {
  const std::span<const Point> points = GeometryElement::get(*type.shape, type.degree).nodes();
  const std::vector<Point> places = reference_places(type);
  std::vector<std::vector<NodeSource>> sources(points.size());
  const Embedding identity(*type.shape, reference_vertices(*type.shape));
  for (int node = 0; const int point : identity.find(places, points)) sources[point] = {{node++, 1}};
  for (std::size_t point = 0; point < points.size(); ++point) {
    if (sources[point].empty()) sources[point] = blend_of_edges(*type.shape, points[point], places);
  }
  return sources;
}

}  // namespace weft::reading
