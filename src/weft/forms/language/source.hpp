#pragma once

#include <weft/forms/elements/reference_element.hpp>
#include <weft/forms/language/expr.hpp>
#include <weft/op2/dat.hpp>

#include <memory>
#include <optional>
#include <span>

namespace weft {

/// What the symbols of an expression refer to.
struct Source : kernels::Referent {
  enum class Kind : std::uint8_t { test, trial, coordinate, normal, function, constant };

  explicit Source(Kind kind);

  /// Arguments and geometry have one source each, since an expression's Scope says which space or mesh is meant.
  static const std::shared_ptr<const Source>& shared(Kind kind);

  Kind kind;
  std::optional<FunctionSpace> space;         ///< the whole space of a function
  std::optional<op2::Dat<double>> dat;        ///< of a function
  std::optional<op2::Global<double>> values;  ///< of a constant
};

/// The meaning of a symbol: a derivative of one component of a source.
struct Terminal {
  std::shared_ptr<const Source> source;
  int component;
  DerivativeOrders derivative{};
  bool on_reference_cell = false;  ///< whether the derivative is by reference coordinates

  int order() const { return derivative[0] + derivative[1] + derivative[2]; }
  Terminal differentiated(int axis) const;
  kernels::Node node() const;

  /// None unless the node is a symbol.
  static std::optional<Terminal> of(const kernels::Node& node);
};

/// The element of a terminal that is expanded in basis functions: an argument, a function or the coordinates.
std::optional<ScalarElement> element_of(const Terminal& terminal, const Scope& scope);

bool holds(std::span<const kernels::Node> roots, Source::Kind kind);

/// The functions and constants in some expressions, in order of first use.
std::vector<std::shared_ptr<const Source>> inputs_of(std::span<const kernels::Node> roots);

/// Consecutive components of a source as an expression.
Expr terminal_expr(const std::shared_ptr<const Source>& source, Shape shape, Scope scope, int first_component = 0);
Expr terminal_expr(const std::shared_ptr<const Source>& source, const FunctionSpace& space, Scope scope);

/// The derivatives of scalar expressions along a coordinate axis.
std::vector<kernels::Node> spatial_derivatives(std::span<const kernels::Node> entries, int axis);

}  // namespace weft
