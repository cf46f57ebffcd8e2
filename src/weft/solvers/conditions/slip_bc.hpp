#pragma once

#include <weft/mesh/tags.hpp>
#include <weft/solvers/conditions/multi_point_constraint.hpp>

#include <optional>

namespace weft {

/// u.n = value at the nodes on the closure of tagged facets, for a vector Lagrange field. Each solve evaluates the
/// value, and throws if the normals have changed. Collective.
class SlipBC : public MultiPointConstraint {
 public:
  /// A given normal may have any length. Without one, a node takes the mean of its facets' outward normals, or one for
  /// each side where they form an edge or a corner.
  SlipBC(const FunctionSpace& space, const Expr& value, const Tags& tags,
         const std::optional<Expr>& normal = std::nullopt);
};

}  // namespace weft
