#pragma once

#include <weft/stencils/function.hpp>

namespace weft::stencils {

struct Series;

/// Sets a function, or a time level of one, at all points or at those of a sub-domain.
struct Eq {
  enum class Kind : std::uint8_t { assignment, injection, interpolation };

  Eq(Expr lhs, Expr rhs, std::optional<SubDomain> subdomain = {});

  Expr lhs, rhs;
  std::optional<SubDomain> subdomain;
  Kind kind = Kind::assignment;
  std::shared_ptr<Series> series{};  ///< whose points inject or interpolate
  bool takes_step = true;            ///< whether setting `u.backward()` means stepping back, or changes that level
};

/// The value of `target` that makes `residual` zero, which must be linear in it.
Expr solve(const Expr& residual, const Expr& target);
inline Expr solve(const Eq& equation, const Expr& target) { return solve(equation.lhs - equation.rhs, target); }

/// A value in each time step at each of some positions: sources or receivers. Every rank gives and holds all of them.
/// It starts at zero and is a handle. In an expression it stands for the value of the present step and point.
class SparseTimeFunction : public Expr {
 public:
  /// Throws if a position is outside the grid. Collective, as are the calls that read or change values.
  SparseTimeFunction(const Grid& grid, const std::string& name, const std::vector<Point>& coordinates, int nt);

  const std::string& name() const;
  const std::vector<Point>& coordinates() const;
  int npoint() const { return static_cast<int>(coordinates().size()); }
  int nt() const;

  /// With shape (nt, npoint).
  std::vector<double> values() const;
  SparseTimeFunction assign(std::span<const double> values) const;
  SparseTimeFunction assign(const std::function<double(int step, int point)>& value) const;

  /// Adds `value` to `field` at the grid points round each position, with the weights of multilinear interpolation.
  /// Functions in `value` are taken at those grid points.
  Eq inject(const Expr& field, const Expr& value) const;

  /// Records `value`, interpolated from the grid points round each position.
  Eq interpolate(const Expr& value) const;

 private:
  explicit SparseTimeFunction(const std::shared_ptr<Series>& series);
  std::shared_ptr<Series> series_;
};

}  // namespace weft::stencils
