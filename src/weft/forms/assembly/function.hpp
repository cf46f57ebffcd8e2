#pragma once

#include <weft/forms/language/expr.hpp>
#include <weft/op2/dat.hpp>

#include <array>
#include <concepts>
#include <cstdint>
#include <functional>
#include <iterator>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

namespace weft {

/// A position. Coordinates beyond the mesh's dimension are zero.
using Point = std::array<double, 3>;

/// A C++ function of position, with its result as a list of components.
class PointFunction {
 public:
  /// `callable` takes a Point, and returns a number or a container of numbers.
  template <class Callable>
    requires(!std::convertible_to<Callable, Expr> && std::invocable<Callable&, const Point&>)
  PointFunction(Callable callable)
      : evaluate_([callable](const Point& x, std::vector<double>& components) mutable {
          if constexpr (const auto value = callable(x); std::is_arithmetic_v<decltype(value)>) {
            components.assign(1, value);
          } else {
            components.assign(std::begin(value), std::end(value));
          }
        }) {}

  void operator()(const Point& x, std::vector<double>& components) const { evaluate_(x, components); }

 private:
  std::function<void(const Point&, std::vector<double>&)> evaluate_;
};

struct Source;

/// A member of a function space. It starts at zero, and is a handle: copies share their values.
/// Everything that reads or changes values is collective.
class Function : public Expr {
 public:
  /// Given a part of a space, the function belongs to the collapsed part.
  explicit Function(const FunctionSpace& space, const std::string& name = "function");

  const FunctionSpace& space() const { return space_; }
  const std::string& name() const { return name_; }

  /// A view of a field or component, which shares this function's values. It is named after it, as in "w_0".
  Function sub(int index) const;

  /// The same values under another name, for output.
  Function named(std::string name) const;

  /// A new function with a copy of the values.
  Function copy() const;

  /// Takes an expression's values at the nodes. It may hold this function.
  Function interpolate(const Expr& value) const;

  /// The same for a function, which may lie on another mesh. Nodes outside that one get `outside`, or else this throws.
  Function interpolate(const Function& value, std::optional<double> outside = std::nullopt) const;

  /// Calls `value` once for each node that this rank owns, on the calling thread.
  Function interpolate(const PointFunction& value) const;

  /// Copies a function with the same element, or sets each unknown from an expression of such functions and constants.
  Function assign(const Expr& value) const;

  /// Draws each unknown uniformly from [low, high). The values follow from the seed and the mesh's input numbering.
  Function randomise(std::uint64_t seed, double low = 0, double high = 1) const;

  /// The components at a point, on every rank. Throws if the point is outside the mesh.
  std::vector<double> at(const std::vector<double>& point) const;

  /// The values at this rank's own list of points, with shape (points, components). Likewise for those outside.
  std::vector<double> at_points(const std::vector<Point>& points, std::optional<double> outside = std::nullopt) const;

  /// The unknowns; for a view, those of the whole function.
  const op2::Dat<double>& dat() const;

 private:
  Function(const std::shared_ptr<const Source>& source, const FunctionSpace& space, std::string name);

  std::shared_ptr<const Source> source_;
  FunctionSpace space_;
  std::string name_;
};

}  // namespace weft
