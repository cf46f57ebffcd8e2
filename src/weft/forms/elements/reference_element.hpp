#pragma once

#include <weft/forms/elements/element.hpp>
#include <weft/mesh/cell_type.hpp>

#include <array>
#include <memory>
#include <span>
#include <vector>

namespace weft {

/// How often something is differentiated along each axis.
using DerivativeOrders = std::array<std::uint8_t, 3>;

/// A scalar element on a reference cell. This and quadrature_rule() are all that Weft asks of Basix.
class ReferenceElement {
 public:
  /// Made on first use, and kept.
  static const ReferenceElement& get(CellType cell, ScalarElement element);

  int node_count() const { return node_count_; }

  /// The nodes' reference coordinates, with shape (nodes, dimension); or, if the unknowns are moments, the points that
  /// those are taken from.
  std::span<const double> nodes() const { return nodes_; }

  /// What this component's values at those points add to each moment, with shape (nodes, points).
  std::vector<double> moment_weights() const;

  /// The nodes inside an entity, and those that lie on it or its boundary.
  const std::vector<int>& entity_nodes(int dim, int entity) const;
  const std::vector<int>& closure_nodes(int dim, int entity) const;

  /// A derivative of the basis functions at `points` (points, dimension), with shape (points, nodes).
  std::vector<double> evaluate(std::span<const double> points, DerivativeOrders derivative = {}) const;

  /// The same for a kernel's table, with rounding noise taken out, which costs several times as much.
  std::vector<double> tabulate(std::span<const double> points, DerivativeOrders derivative = {}) const;

 private:
  ReferenceElement(CellType cell, ScalarElement element);

  struct Basis;
  std::shared_ptr<const Basis> basis_;
  int dimension_, node_count_, value_size_;
  ScalarElement element_;
  std::vector<double> nodes_;
};

struct QuadratureRule {
  std::vector<double> points;  ///< (points, dimension)
  std::vector<double> weights;
};

/// A rule with positive weights that is exact to `degree` on the reference simplex of a dimension from 0 to 3.
QuadratureRule quadrature_rule(int dimension, int degree);

}  // namespace weft
