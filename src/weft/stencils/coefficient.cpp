#include <weft/stencils/coefficient.hpp>

#include <weft/base/fail.hpp>
#include <weft/forms/assembly/extruded_mesh.hpp>
#include <weft/mesh/generators.hpp>
#include <weft/stencils/data/field.hpp>

namespace weft::stencils {

Mesh matching_mesh(const Grid& grid) {
  const GridOptions& given = grid.state().options;
  if (std::ranges::min(given.shape) < 2) fail("a grid with one point along an axis has no cells");
  const auto end = [&](int axis) { return given.origin[axis] + given.extent[axis]; };
  Mesh base = grid.dimension() < 3
                  ? interval(given.shape[0] - 1, given.origin[0], end(0))
                  : rectangle(given.shape[0] - 1, given.shape[1] - 1, {given.origin[0], given.origin[1]},
                              {end(0), end(1)}, {.cell = CellType::quadrilateral});
  if (grid.dimension() == 1) return base;
  return ExtrudedMesh(base, given.shape.back() - 1,
                      {.layer_height = given.spacing.back(), .bottom = given.origin.back()});
}

weft::Function as_coefficient(const Function& function, const Mesh& mesh) {
  weft::Function coefficient(FunctionSpace(mesh, Lagrange(1)), function.name());
  update_coefficient(coefficient, function);
  return coefficient;
}

// Ranks share out a mesh otherwise than a grid, so each first lists its nodes, and then gets their values at once.
void update_coefficient(const weft::Function& coefficient, const Function& function) {
  const int dimension = coefficient.space().mesh().geometric_dimension();
  if (dimension != function.grid()->dimension()) {
    fail("'{}' is on a grid in {}D, but '{}' on a mesh in {}D", function.name(), function.grid()->dimension(),
         coefficient.name(), dimension);
  }
  if (function.field().staggering != Shift{}) {
    fail("'{}' is staggered, and has no values at the grid's points; interpolate it to a function that has",
         function.name());
  }
  std::vector<Point> nodes;
  weft::Function(coefficient.space()).interpolate([&](const Point& node) {
    nodes.push_back(node);
    return 0.0;
  });
  const std::vector<double> values = function.at_points(nodes);
  std::size_t next = 0;
  coefficient.interpolate([&](const Point&) { return values[next++]; });
}

}  // namespace weft::stencils
