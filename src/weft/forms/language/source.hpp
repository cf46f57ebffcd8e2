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
  enum class Kind : std::uint8_t {
    test,
    trial,
    coordinate,
    normal,
    cell_normal,
    cell_volume,
    cell_diameter,
    facet_area,
    function,
    constant
  };

  explicit Source(Kind kind);

  /// Arguments and geometry have one source each, since an expression's Scope says which space or mesh is meant.
  static const std::shared_ptr<const Source>& shared(Kind kind);

  /// Whether it is a measure or direction of a cell or facet.
  bool is_shape() const { return kind >= Kind::normal && kind <= Kind::facet_area; }

  Kind kind;
  std::optional<FunctionSpace> space;         ///< the whole space of a function
  std::optional<op2::Dat<double>> dat;        ///< of a function
  std::optional<op2::Global<double>> values;  ///< of a constant
};

/// Which cell of an interior facet a value is taken from.
enum class Side : std::uint8_t { none, plus, minus };

/// The meaning of a symbol: a derivative of one component of a source.
struct Terminal {
  std::shared_ptr<const Source> source;
  int component;
  DerivativeOrders derivative{};
  bool on_reference_cell = false;  ///< whether the derivative is by reference coordinates
  Side side = Side::none;

  int order() const { return derivative[0] + derivative[1] + derivative[2]; }
  Terminal differentiated(int axis) const;
  kernels::Node node() const;

  /// None unless the node is a symbol.
  static std::optional<Terminal> of(const kernels::Node& node);
};

/// The whole space of an argument or a function.
const std::optional<FunctionSpace>& space_of(const Terminal& terminal, const Scope& scope);

/// The element of a terminal that is expanded in basis functions: an argument, a function or the coordinates.
std::optional<ScalarElement> element_of(const Terminal& terminal, const Scope& scope);

bool holds(std::span<const kernels::Node> roots, Source::Kind kind);

bool holds_restriction(std::span<const kernels::Node> roots);

/// The expressions on one side. Throws if a part of them has a side already, unless `side` is none.
std::vector<kernels::Node> restricted(std::span<const kernels::Node> roots, Side side);

/// The functions and constants in some expressions, in order of first use.
std::vector<std::shared_ptr<const Source>> inputs_of(std::span<const kernels::Node> roots);

/// Consecutive components of a source as an expression.
Expr terminal_expr(const std::shared_ptr<const Source>& source, Shape shape, Scope scope, int first_component = 0);
Expr terminal_expr(const std::shared_ptr<const Source>& source, const FunctionSpace& space, Scope scope);

/// The derivatives of scalar expressions along a coordinate axis. On a surface they are tangential.
std::vector<kernels::Node> spatial_derivatives(std::span<const kernels::Node> entries, int axis, const Scope& scope);

}  // namespace weft
