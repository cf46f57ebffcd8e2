#pragma once

#include <weft/mesh/tags.hpp>
#include <weft/solvers/conditions/multi_point_constraint.hpp>

#include <functional>
#include <initializer_list>
#include <utility>
#include <vector>

namespace weft {

using PointMapping = std::function<Point(const Point&)>;

/// A number, or a matrix by rows that acts on the components of one field.
struct PeriodicFactor {
  PeriodicFactor(double number) : rows{{number}} {}
  PeriodicFactor(std::vector<std::vector<double>> matrix) : rows(std::move(matrix)) {}
  PeriodicFactor(std::initializer_list<std::initializer_list<double>> matrix) : rows(matrix.begin(), matrix.end()) {}

  std::vector<std::vector<double>> rows;
};

/// u(x) = factor u(mapping(x)) + offset at the nodes x on the closure of tagged facets, for a Lagrange space, field or
/// component. The mapped points are found in the mesh as it is now, and need not be nodes. Each solve evaluates the
/// offset at x. Collective.
class PeriodicBC : public MultiPointConstraint {
 public:
  PeriodicBC(const FunctionSpace& space, const Tags& tags, const PointMapping& mapping,
             const PeriodicFactor& factor = 1.0, const Expr& offset = 0);
};

}  // namespace weft
