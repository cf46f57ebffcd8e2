#include <weft/io/vtk/cells.hpp>

#include <weft/base/fail.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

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

/// The element's node at each of VTK's places, where VTK's vertex i is the reference cell's `vertices[i]`.
std::vector<int> vtk_node_order(const ReferenceElement& element, int degree, const std::vector<int>& vertices) {
  const std::size_t dim = vertices.size() - 1;
  std::map<LatticePoint, int> node_at;
  for (int node = 0; node < element.node_count(); ++node) {
    LatticePoint point{degree};
    for (std::size_t axis = 0; axis < dim; ++axis) {
      point[axis + 1] = static_cast<int>(std::lround(element.nodes()[node * dim + axis] * degree));
      point[0] -= point[axis + 1];
    }
    node_at[point] = node;
  }
  std::vector<LatticePoint> places;
  append_simplex(vertices, degree, {}, places);
  std::vector<int> order(places.size());
  std::ranges::transform(places, order.begin(), [&](const LatticePoint& place) { return node_at.at(place); });
  return order;
}

std::uint8_t vtk_type(CellType type, int degree) {
  switch (type) {
    case CellType::interval:
      return degree == 1 ? 3 : 68;
    case CellType::triangle:
      return degree == 1 ? 5 : 69;
    case CellType::tetrahedron:
      return degree == 1 ? 10 : 71;
    default:
      fail("only simplices can be written");
  }
}

/// `order` starts with the places of the vertices among the cell's `nodes`.
bool is_inside_out(const NodalGrid& grid, std::span<const std::int32_t> nodes, const std::vector<int>& order) {
  std::array<Point, 3> edges{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  const auto origin = grid.position(nodes[order[0]]);
  for (std::size_t edge = 0; edge < origin.size(); ++edge) {
    const auto end = grid.position(nodes[order[edge + 1]]);
    for (std::size_t axis = 0; axis < origin.size(); ++axis) edges[edge][axis] = end[axis] - origin[axis];
  }
  const auto& [a, b, c] = edges;
  return a[0] * (b[1] * c[2] - b[2] * c[1]) + a[1] * (b[2] * c[0] - b[0] * c[2]) + a[2] * (b[0] * c[1] - b[1] * c[0]) <
         0;
}

void append_block(const NodalGrid& grid, int block, VtkCells& cells) {
  const CellType type = grid.mesh().blocks()[block].type;
  std::vector<int> vertices = entity_vertices(type, dimension(type))[0];
  const std::vector<int> straight = vtk_node_order(grid.element(block), grid.degree(), vertices);
  std::swap(vertices[0], vertices[1]);
  const std::vector<int> mirrored = vtk_node_order(grid.element(block), grid.degree(), vertices);

  const bool fills_space = dimension(type) == grid.mesh().geometric_dimension();
  const op2::Map& cell_nodes = grid.cell_nodes(block);
  const std::int32_t count = cell_nodes.from().size();
  cells.connectivity.reserve(cells.connectivity.size() + cell_nodes.values().size());
  cells.offsets.reserve(cells.offsets.size() + count);
  cells.types.insert(cells.types.end(), count, vtk_type(type, grid.degree()));
  for (std::int32_t cell = 0; cell < count; ++cell) {
    const auto nodes = cell_nodes.row(cell);
    const auto& order = fills_space && is_inside_out(grid, nodes, straight) ? mirrored : straight;
    for (const int node : order) cells.connectivity.push_back(nodes[node]);
    cells.offsets.push_back(std::ssize(cells.connectivity));
  }
}

}  // namespace

VtkCells vtk_cells(const NodalGrid& grid) {
  VtkCells cells;
  for (int block = 0; block < std::ssize(grid.mesh().blocks()); ++block) append_block(grid, block, cells);
  return cells;
}

}  // namespace weft::io
