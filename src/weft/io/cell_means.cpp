#include <weft/io/cell_means.hpp>

#include <weft/forms/elements/reference_element.hpp>
#include <weft/mesh/cell_shape.hpp>

#include <cmath>
#include <numeric>

namespace weft::io {

Function cell_means(const Function& function) {
  const FunctionSpace& space = function.space();
  const Mesh& mesh = space.mesh();
  Function means(FunctionSpace(mesh, DG(0, space.shape())), function.name());
  const auto coordinates = mesh.coordinates().read_with_ghosts(), values = function.dat().read();
  const auto results = means.dat().write();
  const int components = space.component_count();
  for (int block = 0; block < std::ssize(mesh.blocks()); ++block) {
    const CellType type = mesh.blocks()[block].type;
    const meshing::CellShapes shapes = meshing::shapes_of(mesh, block, coordinates);
    const QuadratureRule rule = quadrature_rule(type, space.element().fields[0].scalar.degree);
    std::vector<meshing::GeometryElement::Basis> bases(rule.weights.size());
    std::ranges::transform(meshing::as_points(rule.points, dimension(type)), bases.begin(),
                           [&](const Point& point) { return shapes.element().evaluate(point); });
    std::vector<double> weights(bases.size());
    for (std::int32_t cell = 0, cells = shapes.size(); cell < cells; ++cell) {
      const meshing::CellShape shape(shapes, cell);
      for (std::size_t p = 0; p < weights.size(); ++p)
        weights[p] = rule.weights[p] * std::abs(shape.frame(bases[p]).determinant);
      const double size = std::reduce(weights.begin(), weights.end());
      for (int c = 0; c < components; ++c) {
        double mean = 0;
        for (int p = 0; p < std::ssize(weights); ++p)
          mean += weights[p] / size * values[space.layout().unknown(block, cell, space.first_component() + c, p)];
        results[means.space().layout().unknown(block, cell, c, 0)] = mean;
      }
    }
  }
  return means;
}

}  // namespace weft::io
