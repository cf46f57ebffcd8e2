#pragma once

#include <weft/forms/compiler/kernel_interface.hpp>
#include <weft/kernels/traversal.hpp>

#include <optional>
#include <span>
#include <vector>

namespace weft {

/// Rewrites expressions on a physical cell as expressions on the reference cell. The geometry enters as derivatives
/// of the coordinates, like any other function's; it is the passes that find it constant on a straight cell. Terminals
/// of an interior facet's first cell lose their side.
class Pullback {
 public:
  explicit Pullback(const KernelInterface& interface);

  std::vector<kernels::Node> operator()(std::span<const kernels::Node> roots) const;

  /// The vector on the reference cell that a family maps to a pulled-back one.
  std::vector<kernels::Node> to_reference(Family family, std::span<const kernels::Node> vector) const;

  /// The size of the cell or facet over that of its reference cell.
  const kernels::Node& scale() const { return scale_; }

 private:
  /// Of the map onto one of the kernel's cells.
  struct Geometry {
    Expr jacobian;     ///< with a row for each coordinate
    Expr inverse;      ///< the left one, if the cell has fewer dimensions than its space
    Expr determinant;  ///< which is then never negative
    Expr volume;       ///< its absolute value
  };
  static Geometry upright_geometry(const Expr& jacobian);
  static Geometry geometry_of(const KernelInterface& interface, Side side);
  const Geometry& geometry(Side side) const { return side == Side::minus ? geometries_.back() : geometries_.front(); }

  Expr outward(Side side) const;
  Expr flux_scale(Side side) const;
  kernels::Node size(CellType shape, const kernels::Node& scale) const;
  kernels::Node diameter(Side side) const;
  kernels::Node shape_value(const Terminal& terminal) const;
  kernels::Node undifferentiated(const Terminal& terminal) const;
  kernels::Node reference_derivative(const kernels::Node& expression, int axis) const;
  kernels::Node pulled_back(Terminal terminal) const;

  const KernelInterface& interface_;
  const Mesh& mesh_;
  bool is_embedded_;
  std::vector<Geometry> geometries_;
  kernels::Node scale_;
};

}  // namespace weft
