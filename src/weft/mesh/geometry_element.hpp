#pragma once

#include <weft/mesh/reference_cell.hpp>

#include <span>
#include <vector>

namespace weft::meshing {

constexpr int max_geometry_degree = 3;
constexpr int max_geometry_nodes = 64;

/// The equispaced Lagrange element that maps a reference cell into space. It is evaluated in closed form, since
/// searches and checks want it at one point after another.
class GeometryElement {
 public:
  static const GeometryElement& get(CellType type, int degree);

  struct BasisFunction {
    double value;
    Point gradient;
  };
  using Basis = std::vector<BasisFunction>;

  CellType type() const { return type_; }
  int dimension() const { return dimension_; }
  int degree() const { return degree_; }
  bool is_affine() const { return node_count() == dimension_ + 1; }

  /// In the order that CellArray::points describes, which is also that of the Lagrange element of forms.
  std::span<const Point> nodes() const { return nodes_; }
  int node_count() const { return static_cast<int>(nodes_.size()); }

  /// The node at each vertex.
  std::span<const int> vertex_nodes() const { return vertex_nodes_; }

  /// The basis at a point.
  void evaluate(const Point& point, Basis& basis) const;
  Basis evaluate(const Point& point) const;

  /// The basis at the centre, and then at enough points to see whether a cell is tangled.
  std::span<const Basis> samples() const { return samples_; }

  /// The element of degree 1 at each node.
  std::span<const Basis> straight_at_nodes() const { return straight_at_nodes_; }

 private:
  GeometryElement(CellType type, int degree);

  CellType type_;
  int dimension_, degree_;
  std::vector<Point> nodes_;
  std::vector<int> vertex_nodes_;
  std::vector<std::array<int, 6>> steps_;  // from each facet to each node
  std::vector<Basis> samples_, straight_at_nodes_;
};

}  // namespace weft::meshing
