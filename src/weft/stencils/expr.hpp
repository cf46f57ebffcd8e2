#pragma once

#include <weft/kernels/node.hpp>
#include <weft/stencils/grid.hpp>

#include <concepts>
#include <cstdlib>
#include <optional>

namespace weft::stencils {

/// Where the points of a finite difference lie: round the place that it is taken at, or to one side of it.
enum class Side : std::uint8_t { centre, left, right };

/// How a derivative becomes a finite difference.
struct Difference {
  int fd_order = 0;  ///< of accuracy; 0 for the space order of the function
  Side side = Side::centre;
  double x0 = 0;                  ///< cells by which it is taken further along the axis, in steps of 0.5
  std::vector<double> weights{};  ///< for a spacing of 1, in the place of Taylor's
};

/// A scalar expression on a grid. Functions are 0 outside it. An expression is evaluated where the left side of its
/// equation lies: derivatives are staggered to there, and functions that lie elsewhere are averaged.
class Expr {
 public:
  Expr(double value = 0);
  Expr(kernels::Node node, std::optional<Grid> grid) : node_(std::move(node)), grid_(std::move(grid)) {}

  /// A derivative of any order along an axis. That of a derivative is the difference of a difference.
  Expr diff(int axis, int order = 1, const Difference& how = {}) const;
  Expr dx(const Difference& how = {}) const { return diff(0, 1, how); }
  Expr dy(const Difference& how = {}) const { return diff(1, 1, how); }
  Expr dz(const Difference& how = {}) const { return diff(2, 1, how); }
  Expr dx2(const Difference& how = {}) const { return diff(0, 2, how); }
  Expr dy2(const Difference& how = {}) const { return diff(1, 2, how); }
  Expr dz2(const Difference& how = {}) const { return diff(2, 2, how); }
  Expr laplace(const Difference& how = {}) const;

  /// The value at a neighbour, which is so many points away along each axis.
  Expr shift(const std::vector<int>& points) const;

  /// The value a time step later or earlier.
  Expr forward() const { return stepped(1); }
  Expr backward() const { return stepped(-1); }

  /// Differences in time: forward, backward, centred, and the second one.
  Expr dt() const;
  Expr dtl() const;
  Expr dtc() const;
  Expr dt2() const;

  const kernels::Node& node() const { return node_; }
  const std::optional<Grid>& grid() const { return grid_; }

 private:
  Expr stepped(int steps) const;
  const Grid& required_grid() const;

  kernels::Node node_;
  std::optional<Grid> grid_;
};

/// A number that can change without anything being compiled again. Copies share it. All ranks must give the same.
class Constant : public Expr {
 public:
  explicit Constant(double value) : Constant(std::make_shared<double>(value)) {}
  void assign(double value) const { *value_ = value; }
  double value() const { return *value_; }

 private:
  explicit Constant(const std::shared_ptr<double>& value);
  std::shared_ptr<double> value_;
};

Expr operator+(const Expr& a, const Expr& b);
Expr operator-(const Expr& a, const Expr& b);
Expr operator*(const Expr& a, const Expr& b);
Expr operator/(const Expr& a, const Expr& b);
Expr operator-(const Expr& a);

// For plain expressions only: on a Function, `f += g` would look like a change of its values.
Expr& operator+=(std::same_as<Expr> auto& a, const Expr& b) { return a = a + b; }
Expr& operator-=(std::same_as<Expr> auto& a, const Expr& b) { return a = a - b; }
Expr& operator*=(std::same_as<Expr> auto& a, const Expr& b) { return a = a * b; }

Expr pow(const Expr& base, const Expr& exponent);
Expr abs(const Expr& a);
// Without this, `abs(x[0] - 0.5)` in a user's callable would find C's abs(int), and silently truncate.
using std::abs;
Expr sqrt(const Expr& a);
Expr exp(const Expr& a);
Expr log(const Expr& a);
Expr sin(const Expr& a);
Expr cos(const Expr& a);
Expr tan(const Expr& a);
Expr atan(const Expr& a);
Expr tanh(const Expr& a);
Expr floor(const Expr& a);
Expr min(const Expr& a, const Expr& b);
Expr max(const Expr& a, const Expr& b);

/// A comparison that is decided point by point. It does not convert to bool: use conditional().
struct Condition {
  Expr truth;
};

Condition operator<(const Expr& a, const Expr& b);
Condition operator<=(const Expr& a, const Expr& b);
inline Condition operator>(const Expr& a, const Expr& b) { return b < a; }
inline Condition operator>=(const Expr& a, const Expr& b) { return b <= a; }
Condition operator&&(const Condition& a, const Condition& b);
Condition operator||(const Condition& a, const Condition& b);
Condition operator!(const Condition& a);
Expr conditional(const Condition& condition, const Expr& if_true, const Expr& if_false);

}  // namespace weft::stencils
