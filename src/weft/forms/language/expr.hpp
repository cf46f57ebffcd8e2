#pragma once

#include <weft/forms/spaces/function_space.hpp>
#include <weft/kernels/node.hpp>

#include <array>
#include <concepts>
#include <memory>
#include <optional>
#include <vector>

namespace weft {

/// What an expression is defined on. It is kept apart from the entries, so that `0 * v` is still linear in v.
struct Scope {
  std::optional<Mesh> mesh;
  std::optional<FunctionSpace> test, trial;
};

/// Both scopes together. Throws if they name different meshes or spaces.
Scope merged(const Scope& a, const Scope& b);

/// A tensor-valued expression in a weak form. Operations check shapes and linearity as they are written.
class Expr {
 public:
  Expr(double value = 0);

  /// From scalar entries in row-major order. `fields` gives the shapes of the parts of a mixed function.
  Expr(Shape shape, std::vector<kernels::Node> entries, Scope scope, std::vector<Shape> fields = {});

  const Shape& shape() const { return state_->shape; }
  int rank() const { return static_cast<int>(shape().size()); }

  /// A component of a vector, or a row of a matrix.
  Expr operator[](int index) const;

  /// The value on one side of an interior facet, '+' or '-'.
  Expr operator()(char side) const;

  /// The partial derivative along a coordinate axis.
  Expr dx(int axis) const;

  const std::vector<kernels::Node>& entries() const { return state_->entries; }
  const Scope& scope() const { return state_->scope; }
  const std::vector<Shape>& fields() const { return state_->fields; }

 private:
  struct State {
    Shape shape;
    std::vector<kernels::Node> entries;
    Scope scope;
    std::vector<Shape> fields;
  };
  std::shared_ptr<const State> state_;
};

Expr operator+(const Expr& a, const Expr& b);
Expr operator-(const Expr& a, const Expr& b);
Expr operator-(const Expr& a);
inline Expr operator+(const Expr& a) { return a; }

/// A scalar times anything, or a matrix times a vector or matrix.
Expr operator*(const Expr& a, const Expr& b);
Expr operator/(const Expr& a, const Expr& scalar);

// For plain expressions only: on a Function, `f += g` would look like a change of its values.
Expr& operator+=(std::same_as<Expr> auto& a, const Expr& b) { return a = a + b; }
Expr& operator-=(std::same_as<Expr> auto& a, const Expr& b) { return a = a - b; }
Expr& operator*=(std::same_as<Expr> auto& a, const Expr& b) { return a = a * b; }
Expr& operator/=(std::same_as<Expr> auto& a, const Expr& b) { return a = a / b; }

/// The fields of a mixed function or argument, or the components of a vector. Throws unless there are `count`.
std::vector<Expr> split(const Expr& whole, int count);

/// For structured bindings: `auto [u, p] = split<2>(w);`
template <int Count>
std::array<Expr, Count> split(const Expr& whole) {
  std::array<Expr, Count> parts;
  std::ranges::move(split(whole, Count), parts.begin());
  return parts;
}

}  // namespace weft
