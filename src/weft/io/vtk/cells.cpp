#include <weft/io/vtk/cells.hpp>

#include <weft/io/vtk/node_order.hpp>
#include <weft/io/vtk/xml.hpp>
#include <weft/mesh/reference_cell.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

namespace weft::io {
namespace {

/// The element's node at each of VTK's places, in the reference cell or in its mirror image.
std::vector<int> vtk_node_order(const ReferenceElement& element, CellType type, int degree, bool is_mirrored) {
  std::map<NodeSteps, int> node_at;
  for (int node = 0; const Point& point : meshing::as_points(element.nodes(), dimension(type))) {
    NodeSteps steps{};
    std::ranges::transform(point, steps.begin(), [&](double x) { return static_cast<int>(std::lround(x * degree)); });
    if (is_mirrored && type == CellType::interval) {
      steps[0] = degree - steps[0];
    } else if (is_mirrored) {
      std::swap(steps[0], steps[1]);
    }
    node_at[steps] = node++;
  }
  std::vector<int> order(node_at.size());
  std::ranges::transform(vtk_nodes(type, degree), order.begin(), [&](const NodeSteps& at) { return node_at.at(at); });
  return order;
}

/// For each axis of a cell, the derivatives of the basis functions at its centre.
std::vector<std::vector<double>> central_derivatives(const ReferenceElement& element, CellType type) {
  const Point centre = meshing::reference_centre(type);
  std::vector<std::vector<double>> derivatives(dimension(type));
  for (std::size_t axis = 0; axis < derivatives.size(); ++axis) {
    DerivativeOrders orders{};
    orders.at(axis) = 1;
    derivatives[axis] = element.evaluate(std::span(centre).first(derivatives.size()), orders);
  }
  return derivatives;
}

// The vertices alone would not tell, as a thin curved cell can bend past them.
bool is_inside_out(const NodalGrid& grid, const op2::MapRow& nodes,
                   const std::vector<std::vector<double>>& derivatives) {
  std::array<Point, 3> tangents{};
  const auto origin = grid.position(nodes[0]);
  for (std::size_t axis = origin.size(); axis < 3; ++axis) tangents[axis][axis] = 1;
  for (std::size_t k = 1; k < nodes.size(); ++k) {
    const auto position = grid.position(nodes[k]);
    for (std::size_t axis = 0; axis < origin.size(); ++axis) {
      for (std::size_t i = 0; i < origin.size(); ++i)
        tangents[axis][i] += derivatives[axis][k] * (position[i] - origin[i]);
    }
  }
  return meshing::dot(tangents[0], meshing::cross(tangents[1], tangents[2])) < 0;
}

void append_block(const NodalGrid& grid, int block, VtkCells& cells) {
  const CellType type = grid.mesh().blocks()[block].type;
  const std::vector<int> straight = vtk_node_order(grid.element(block), type, grid.degree(), false),
                         mirrored = vtk_node_order(grid.element(block), type, grid.degree(), true);
  const auto derivatives = central_derivatives(grid.element(block), type);

  const bool fills_space = dimension(type) == grid.mesh().geometric_dimension();
  const op2::Map& cell_nodes = grid.cell_nodes(block);
  const std::int32_t count = cell_nodes.from().size();
  cells.connectivity.reserve(cells.connectivity.size() + std::size_t{1} * count * cell_nodes.arity());
  cells.offsets.reserve(cells.offsets.size() + count);
  cells.types.insert(cells.types.end(), count, vtk_type(type, grid.degree()));
  for (std::int32_t cell = 0; cell < count; ++cell) {
    const auto nodes = cell_nodes.row(cell);
    const auto& order = fills_space && is_inside_out(grid, nodes, derivatives) ? mirrored : straight;
    for (const int node : order) cells.connectivity.push_back(nodes[node]);
    cells.offsets.push_back(std::ssize(cells.connectivity));
  }
}

}  // namespace

std::uint8_t vtk_type(CellType type, int degree) {
  // VTK's releases disagree on which way round a linear wedge is positive, but not on that of a Lagrange wedge.
  constexpr std::array<std::uint8_t, 7> linear{1, 3, 5, 9, 10, 12, 73}, lagrange{1, 68, 69, 70, 71, 72, 73};
  return (degree == 1 ? linear : lagrange).at(static_cast<std::size_t>(type));
}

// Under an earlier version, readers expect another order of a Lagrange hexahedron's nodes. Some programs know no later
// one, so other files keep it.
std::string vtk_file_version(const NodalGrid& grid) {
  const bool has_hexahedra = std::ranges::count(grid.mesh().blocks(), CellType::hexahedron, &CellBlock::type) > 0;
  return has_hexahedra && grid.degree() > 1 ? "2.2" : usual_vtk_version;
}

VtkCells vtk_cells(const NodalGrid& grid) {
  VtkCells cells;
  for (int block = 0; block < std::ssize(grid.mesh().blocks()); ++block) append_block(grid, block, cells);
  return cells;
}

}  // namespace weft::io
