#pragma once

#include <weft/kernels/algebra.hpp>
#include <weft/stencils/data/grid_state.hpp>
#include <weft/stencils/expr.hpp>

namespace weft::stencils {

class Field;
struct Series;

/// What a symbol refers to. Its number is a coordinate's axis, or how many time steps ahead a field is read.
struct Symbol : kernels::Referent {
  enum class Kind : std::uint8_t { field, series, constant, coordinate, dt, time };

  explicit Symbol(Kind kind) : kind(kind) {}

  /// Coordinates and times have one each, since an expression's grid says which are meant.
  static const std::shared_ptr<const Symbol>& shared(Kind kind);

  /// Null unless the node is a symbol.
  static std::shared_ptr<const Symbol> of(const Node& node);

  Kind kind;
  std::shared_ptr<Field> field;
  std::shared_ptr<Series> series;
  std::shared_ptr<double> constant;
};

/// What a label refers to: a derivative of its operand, or with order 0 its value at a neighbour.
struct Derivative : kernels::Referent {
  int axis = 0, order = 0;
  Difference how;
  Shift shift{};
};

/// The function that gives an expression its space order and its place: the first that has time levels, or else the
/// first. Null if there is none.
std::shared_ptr<Field> leading_field(const Node& expression);

/// The grid of two expressions. Throws if they have different ones.
std::optional<Grid> common_grid(const std::optional<Grid>& a, const std::optional<Grid>& b);

}  // namespace weft::stencils
