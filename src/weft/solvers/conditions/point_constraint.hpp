#pragma once

#include <weft/forms/language/terminals.hpp>
#include <weft/solvers/conditions/multi_point_constraint.hpp>

#include <vector>

namespace weft {

/// A multiple of the value that a Lagrange space, field or component has at a point, which need not be a node.
struct PointTerm {
  FunctionSpace space;
  Point point;
  double coefficient = 1;
};

/// Makes a sum of terms equal a value. Terms that are vectors give one equation for each component. The points are
/// found in the mesh as it is now. Collective: all ranks give the same terms.
class PointConstraint : public MultiPointConstraint {
 public:
  /// Each solve reads the value, which is a scalar or has the shape of the terms.
  PointConstraint(const std::vector<PointTerm>& terms, const Constant& value);
  explicit PointConstraint(const std::vector<PointTerm>& terms, double value = 0)
      : PointConstraint(terms, Constant(value)) {}
};

}  // namespace weft
