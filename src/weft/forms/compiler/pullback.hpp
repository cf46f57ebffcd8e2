#pragma once

#include <weft/forms/compiler/kernel_interface.hpp>
#include <weft/kernels/traversal.hpp>

#include <optional>
#include <span>
#include <vector>

namespace weft {

/// The matrix that takes a basis function of a family that is not nodal from the reference cell to the physical one.
Expr piola_map(Family family, const Expr& jacobian);

/// Rewrites expressions on a physical cell as expressions on the reference cell. The geometry enters as derivatives
/// of the coordinates, like any other function's; it is the passes that find it constant on a straight cell. Terminals
/// of an interior facet's first cell lose their side.
class Pullback {
 public:
  explicit Pullback(const KernelInterface& interface);

  std::vector<kernels::Node> operator()(std::span<const kernels::Node> roots) const;

  /// The vector on the reference cell that a family maps to a pulled-back one.
  std::vector<kernels::Node> to_reference(Family family, std::span<const kernels::Node> vector) const;

  /// The size of the cell or facet over that of its reference simplex.
  const kernels::Node& scale() const { return scale_; }

 private:
  Expr jacobian(Side side) const;
  kernels::Node shape_value(const Terminal& terminal) const;
  kernels::Node undifferentiated(const Terminal& terminal) const;
  kernels::Node reference_derivative(const kernels::Node& expression, int axis) const;
  kernels::Node pulled_back(Terminal terminal) const;

  const Scope& scope_;
  CellType cell_;
  int dimension_;
  std::optional<Expr> normal_;  // out of the first cell
  kernels::Node scale_;
  std::vector<Expr> inverses_;  // of each cell's Jacobian
};

}  // namespace weft
