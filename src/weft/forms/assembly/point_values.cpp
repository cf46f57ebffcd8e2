#include <weft/forms/assembly/point_values.hpp>

#include <weft/forms/elements/reference_element.hpp>

#include <Eigen/LU>

#include <algorithm>

namespace weft {
namespace {

constexpr std::size_t points_per_table = 256;

// Those on the reference cell, for places in one block.
void evaluate_on_reference_cell(const FunctionSpace& space, std::span<const double> unknowns,
                                std::span<const PointInCell> places, double* values) {
  const int block = places[0].block;
  std::vector<double> points, basis;
  for (const PointInCell& place : places)
    points.insert(points.end(), place.reference.begin(), place.reference.begin() + space.mesh().dimension());
  const std::vector<ScalarElement> components = space.element().components();
  for (std::size_t c = 0; c < components.size(); ++c) {
    const ReferenceElement& element = ReferenceElement::get(space.mesh().blocks()[block].type, components[c]);
    if (c == 0 || components[c] != components[c - 1]) basis = element.evaluate(points);
    for (std::size_t p = 0; p < places.size(); ++p) {
      for (int k = 0; k < element.node_count(); ++k) {
        const std::int32_t unknown =
            space.layout().unknown(block, places[p].cell, space.first_component() + static_cast<int>(c), k);
        values[p * components.size() + c] += basis[p * element.node_count() + k] * unknowns[unknown];
      }
    }
  }
}

// Applies piola_map() to the vectors among the values in the cell with these corners.
void map_to_cell(const Element& element, std::span<const std::int32_t> corners, std::span<const double> coordinates,
                 double* values) {
  const std::ptrdiff_t dim = std::ssize(corners) - 1;
  Eigen::Matrix3d jacobian = Eigen::Matrix3d::Identity();
  for (int k = 0; k < dim * dim; ++k) {
    jacobian(k / dim, k % dim) =
        coordinates[corners[k % dim + 1] * dim + k / dim] - coordinates[corners[0] * dim + k / dim];
  }
  for (const Field& field : element.fields) {
    if (!field.scalar.is_nodal()) {
      Eigen::Vector3d vector = Eigen::Vector3d::Zero();
      std::copy_n(values, dim, vector.data());
      if (field.scalar.family == Family::nedelec) {
        vector = jacobian.inverse().transpose() * vector;
      } else {
        vector = jacobian * vector / jacobian.determinant();
      }
      std::copy_n(vector.data(), dim, values);
    }
    values += entry_count(field.shape);
  }
}

}  // namespace

std::vector<double> values_at(const FunctionSpace& space, const op2::Dat<double>& unknowns,
                              std::span<const PointInCell> places) {
  const auto known = unknowns.read_with_ghosts(), coordinates = space.mesh().coordinates().read_with_ghosts();
  const std::size_t components = space.component_count();
  std::vector<double> values(places.size() * components);
  for (std::size_t first = 0, last = 0; first < places.size(); first = last) {
    while (last < std::min(places.size(), first + points_per_table) && places[last].block == places[first].block)
      ++last;
    evaluate_on_reference_cell(space, known, places.subspan(first, last - first), &values[first * components]);
  }
  for (std::size_t p = 0; p < places.size() && !space.element().is_nodal(); ++p) {
    map_to_cell(space.element(), space.mesh().blocks()[places[p].block].vertices.row(places[p].cell), coordinates,
                &values[p * components]);
  }
  return values;
}

}  // namespace weft
