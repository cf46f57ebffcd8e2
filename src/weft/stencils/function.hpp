#pragma once

#include <weft/op2/dat.hpp>
#include <weft/stencils/expr.hpp>
#include <weft/stencils/packing.hpp>

#include <functional>
#include <span>
#include <string>

namespace weft::stencils {

class Field;

struct FunctionOptions {
  int space_order = 2;               ///< of accuracy, for derivatives that give none
  std::vector<int> staggered{};      ///< the axes along which it lies half a cell further on
  std::optional<Packing> packing{};  ///< to save memory
};

/// A value at each point of a grid. It starts at zero, and is a handle: copies share their values. Everything that
/// reads or changes values is collective, and runs the queued operators that it depends on.
class Function : public Expr {
 public:
  explicit Function(const Grid& grid, const std::string& name = "function", const FunctionOptions& options = {});

  const std::string& name() const;

  /// Takes the values of an expression, or of a callable, which is called for this rank's points on this thread.
  Function interpolate(const Expr& value) const;
  template <class Callable>
    requires(!std::convertible_to<Callable, Expr> && std::invocable<Callable&, const Point&>)
  Function interpolate(Callable callable) const {
    return fill(std::move(callable));
  }

  /// All values in row-major order, on every rank; and the same for the points that this rank owns.
  std::vector<double> values() const;
  Function assign(std::span<const double> values) const;
  std::vector<double> local_values() const;
  Function assign_local(std::span<const double> values) const;

  /// The value with some indices.
  double at(const std::vector<int>& indices) const;
  Function set(const std::vector<int>& indices, double value) const;

  /// Multilinear interpolation at this rank's own list of positions. Throws if one is outside the grid.
  std::vector<double> at_points(const std::vector<Point>& positions) const;

  /// To and from a Dat on the grid's points(). The copy joins the queue of loops.
  void copy_to(const op2::Dat<double>& dat) const;
  Function assign(const op2::Dat<double>& dat) const;

  /// Sets all values to 0, also after an error has left them undefined.
  Function zero() const { return interpolate(0); }

  Field& field() const { return *field_; }

 protected:
  Function(const std::shared_ptr<Field>& field, const kernels::Node& node, int age);
  explicit Function(const std::shared_ptr<Field>& field);

 private:
  friend class TimeFunction;
  friend double norm(const Function& function);
  friend double sum(const Function& function);
  friend double max_abs(const Function& function);

  double reduced(double (*combine)(double, double), double (*term)(double)) const;
  Function fill(const std::function<double(const Point&)>& value) const;

  std::shared_ptr<Field> field_;
  int age_;
};

struct TimeFunctionOptions {
  int time_order = 1;  ///< how many time levels a step starts from
  int space_order = 2;
  std::vector<int> staggered{};
  std::optional<Packing> packing{};
};

/// A function that an operator steps in time. As a Function it is its newest level, however many steps have been taken.
class TimeFunction : public Function {
 public:
  explicit TimeFunction(const Grid& grid, const std::string& name = "function",
                        const TimeFunctionOptions& options = {});

  /// The level of so many steps before the newest, to read or set.
  Function past(int steps = 1) const;

  /// Sets all its levels to 0.
  TimeFunction zero() const;
};

/// Over all points, without a factor for the volume of a cell. Collective.
double norm(const Function& function);
double sum(const Function& function);
double max_abs(const Function& function);

}  // namespace weft::stencils
