#pragma once

#include <weft/forms/language/expr.hpp>
#include <weft/op2/dat.hpp>

#include <initializer_list>
#include <numbers>
#include <vector>

namespace weft {

inline constexpr double pi = std::numbers::pi;

/// The arguments of a form. Given a part of a space, they belong to the collapsed part.
struct TestFunction : Expr {
  explicit TestFunction(const FunctionSpace& space);
};
struct TrialFunction : Expr {
  explicit TrialFunction(const FunctionSpace& space);
};

struct SpatialCoordinate : Expr {
  explicit SpatialCoordinate(const Mesh& mesh);
};

/// The unit normal that points out of the cell, in integrals over facets.
struct FacetNormal : Expr {
  explicit FacetNormal(const Mesh& mesh);
};

/// The unit normal of a surface in 3D. It points out of a closed one, and away from the hollow of an open one.
struct CellNormal : Expr {
  explicit CellNormal(const Mesh& mesh);
};

/// The length, area or volume of the cell.
struct CellVolume : Expr {
  explicit CellVolume(const Mesh& mesh);
};

/// The longest distance between two of the cell's vertices.
struct CellDiameter : Expr {
  explicit CellDiameter(const Mesh& mesh);
};
using CellSize = CellDiameter;

/// The length or area of the facet that is integrated over; 1 for a point.
struct FacetArea : Expr {
  explicit FacetArea(const Mesh& mesh);
};

/// A value that can change without anything being compiled again. Copies share it. All ranks must give the same values.
class Constant : public Expr {
 public:
  explicit Constant(double value) : Constant(Shape{}, std::vector{value}) {}
  /// A vector, unless there is one value: `Constant{1.0}` is a scalar.
  explicit Constant(std::initializer_list<double> values);
  /// A matrix, by rows.
  explicit Constant(std::initializer_list<std::initializer_list<double>> rows);
  /// Any tensor, from its entries in row-major order.
  Constant(const Shape& shape, const std::vector<double>& values);

  void assign(double value) const { assign(std::vector{value}); }
  void assign(std::initializer_list<double> values) const { assign(std::vector(values)); }
  void assign(const std::vector<double>& values) const;

  /// The value of a scalar.
  double value() const;
  std::vector<double> values() const;

 private:
  Constant(const Shape& shape, const op2::Global<double>& values);
  op2::Global<double> values_;
};

}  // namespace weft
