#pragma once

#include <weft/forms/language/source.hpp>
#include <weft/kernels/traversal.hpp>

#include <optional>
#include <span>
#include <vector>

namespace weft {

/// Rewrites expressions on a physical cell as expressions on the reference cell. The geometry enters as derivatives
/// of the coordinates, like any other function's; it is the passes that find it constant on a straight cell.
class Pullback {
 public:
  /// `facet` loads the local number of the facet that is integrated over, if any.
  Pullback(CellType cell, const Scope& scope, const std::optional<kernels::Node>& facet);

  std::vector<kernels::Node> operator()(std::span<const kernels::Node> roots) const;

  /// The size of the cell or facet over that of its reference simplex.
  const kernels::Node& scale() const { return scale_; }

 private:
  kernels::Node reference_derivative(const kernels::Node& expression, int axis) const;
  kernels::Node pulled_back(const Terminal& terminal) const;

  const Scope& scope_;
  int dimension_;
  Expr inverse_jacobian_;
  std::optional<Expr> normal_;
  kernels::Node scale_;
};

}  // namespace weft
