#include <weft/io/vtk/node_order.hpp>

#include <weft/mesh/reference_cell.hpp>

#include <algorithm>
#include <set>

namespace weft::io {
namespace {

/// A node of a simplex: its barycentric coordinates times the degree.
using LatticePoint = std::array<int, 4>;

/// VTK's edges and faces of a simplex, in its order and direction.
std::vector<std::vector<int>> vtk_edges_and_faces(std::size_t vertices) {
  if (vertices == 3) return {{0, 1}, {1, 2}, {2, 0}};
  return {{0, 1}, {1, 2}, {2, 0}, {0, 3}, {1, 3}, {2, 3}, {0, 1, 3}, {2, 3, 1}, {0, 3, 2}, {0, 2, 1}};
}

LatticePoint moved(LatticePoint point, int towards_vertex, int steps) {
  point[towards_vertex] += steps;
  return point;
}

void append_simplex(const std::vector<int>& vertices, int degree, LatticePoint origin, std::vector<LatticePoint>& out);

// The inside of an edge runs from end to end. That of a face or volume is a smaller simplex, ordered like a whole one.
void append_inside(const std::vector<int>& vertices, int degree, LatticePoint origin, std::vector<LatticePoint>& out) {
  for (const int vertex : vertices) ++origin[vertex];
  degree -= static_cast<int>(vertices.size());
  if (vertices.size() > 2) return append_simplex(vertices, degree, origin, out);
  for (int i = 0; i <= degree; ++i) out.push_back(moved(moved(origin, vertices[0], degree - i), vertices[1], i));
}

void append_simplex(const std::vector<int>& vertices, int degree, LatticePoint origin, std::vector<LatticePoint>& out) {
  if (degree < 0) return;
  if (degree == 0) return out.push_back(origin);
  for (const int vertex : vertices) out.push_back(moved(origin, vertex, degree));
  if (vertices.size() > 2) {
    for (std::vector<int> entity : vtk_edges_and_faces(vertices.size())) {
      for (int& vertex : entity) vertex = vertices[vertex];
      append_inside(entity, degree, origin, out);
    }
  }
  append_inside(vertices, degree, origin, out);
}

std::vector<NodeSteps> simplex_nodes(CellType type, int degree) {
  std::vector<LatticePoint> points;
  append_simplex(entity_vertices(type, dimension(type))[0], degree, {}, points);
  std::vector<NodeSteps> nodes(points.size());
  std::ranges::transform(points, nodes.begin(), [](const LatticePoint& p) { return NodeSteps{p[1], p[2], p[3]}; });
  return nodes;
}

/// VTK's vertices, edges, faces and inside of any other cell, each by its origin and the ends of its axes.
std::vector<std::vector<int>> vtk_parts(CellType type) {
  // clang-format off
  if (type == CellType::quadrilateral) return {{0}, {1}, {2}, {3}, {0, 1}, {1, 2}, {3, 2}, {0, 3}, {0, 1, 3}};
  if (type == CellType::prism) {
    return {{0}, {1}, {2}, {3}, {4}, {5},
            {0, 1}, {1, 2}, {2, 0}, {3, 4}, {4, 5}, {5, 3}, {0, 3}, {1, 4}, {2, 5},
            {0, 1, 2}, {3, 4, 5}, {0, 1, 3}, {1, 2, 4}, {2, 0, 5},
            {0, 1, 2, 3}};
  }
  return {{0}, {1}, {2}, {3}, {4}, {5}, {6}, {7},
          {0, 1}, {1, 2}, {3, 2}, {0, 3}, {4, 5}, {5, 6}, {7, 6}, {4, 7}, {0, 4}, {1, 5}, {2, 6}, {3, 7},
          {0, 3, 4}, {1, 2, 5}, {0, 1, 4}, {3, 2, 7}, {0, 1, 3}, {4, 5, 7},
          {0, 1, 3, 4}};
  // clang-format on
}

// Each part lists the nodes that no earlier one has, fastest along its first axis.
std::vector<NodeSteps> product_nodes(CellType type, int degree) {
  const std::span<const meshing::Point> vertices = meshing::reference_vertices(type);
  std::vector<NodeSteps> nodes;
  std::set<NodeSteps> listed;
  for (const std::vector<int>& part : vtk_parts(type)) {
    int count = 1;
    for (std::size_t axis = 1; axis < part.size(); ++axis) count *= degree + 1;
    for (int index = 0; index < count; ++index) {
      using namespace meshing;
      Point point = degree * vertices[part[0]];
      for (int digits = index; const int end : std::span(part).subspan(1)) {
        point = point + digits % (degree + 1) * (vertices[end] - vertices[part[0]]);
        digits /= degree + 1;
      }
      const NodeSteps node{static_cast<int>(point[0]), static_cast<int>(point[1]), static_cast<int>(point[2])};
      const bool is_outside = type == CellType::prism && node[0] + node[1] > degree;
      if (!is_outside && listed.insert(node).second) nodes.push_back(node);
    }
  }
  return nodes;
}

}  // namespace

std::vector<NodeSteps> vtk_nodes(CellType type, int degree) {
  return is_simplex(type) ? simplex_nodes(type, degree) : product_nodes(type, degree);
}

}  // namespace weft::io
