#pragma once

#include <weft/forms/elements/element.hpp>
#include <weft/mesh/cell_type.hpp>

#include <array>
#include <memory>
#include <span>
#include <vector>

namespace weft {

namespace kernels {
struct TableFactor;
}

/// How often something is differentiated along each axis.
using DerivativeOrders = std::array<std::uint8_t, 3>;

/// Lists of nodes, by the dimension and the number of an entity.
using NodesByEntity = std::vector<std::vector<std::vector<int>>>;

/// A scalar element on a reference cell. On a product of simplices it is the product of their elements, with the nodes
/// of the first running fastest and those of an interval in increasing order. The last one is the vertical.
class ReferenceElement {
 public:
  /// Made on first use, and kept.
  static const ReferenceElement& get(CellType cell, ScalarElement element);

  int node_count() const { return node_count_; }

  /// The nodes' reference coordinates, with shape (nodes, dimension); or, if the unknowns are moments, the points that
  /// those are taken from.
  std::span<const double> nodes() const { return nodes_; }

  /// A node, moved to the middle of the cell along the axes in which the element may jump.
  std::array<double, 3> anchor(int node) const;

  /// What this component's values at those points add to each moment, with shape (nodes, points).
  std::vector<double> moment_weights() const;

  /// The nodes inside an entity, and those that lie on it or its boundary.
  const std::vector<int>& entity_nodes(int dim, int entity) const { return entity_nodes_[dim][entity]; }
  std::vector<int> closure_nodes(int dim, int entity) const;

  /// Those inside in the order on which all cells round the entity agree, for each symmetry that may be its least.
  std::vector<std::vector<int>> oriented_nodes(int dim, int entity) const;

  /// Whether a derivative of every basis function is zero.
  bool vanishes(DerivativeOrders derivative) const;

  /// A derivative of the basis functions at `points` (points, dimension), with shape (points, nodes).
  std::vector<double> evaluate(std::span<const double> points, DerivativeOrders derivative = {}) const;

  /// The same for a kernel's table, with rounding noise taken out, which costs several times as much.
  std::vector<double> tabulate(std::span<const double> points, DerivativeOrders derivative = {}) const;

  /// The factors of that table, if the element and the points are both products; otherwise none.
  std::vector<kernels::TableFactor> tabulate_factors(std::span<const double> points,
                                                     DerivativeOrders derivative = {}) const;

 private:
  ReferenceElement(CellType cell, ScalarElement element);

  struct Factor;
  void add_factor(CellType simplex, ScalarElement element);

  CellType cell_;
  int dimension_ = 0, node_count_ = 1;
  ScalarElement element_;
  std::vector<std::shared_ptr<const Factor>> factors_;
  NodesByEntity entity_nodes_;
  std::vector<double> nodes_;
};

struct QuadratureRule {
  std::vector<double> points;  ///< (points, dimension)
  std::vector<double> weights;
};

/// A rule with positive weights that is exact to `degree` on a reference cell, or on each of its factors.
/// The last of several factors may have a degree of its own.
QuadratureRule quadrature_rule(CellType cell, int degree, std::optional<int> last_degree = {});

}  // namespace weft
