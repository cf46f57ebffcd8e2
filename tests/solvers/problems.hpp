#pragma once

#include <weft/weft.hpp>

#include <cmath>

namespace weft::test {

inline double distance(const Expr& a, const Expr& b) { return std::sqrt(assemble_scalar(inner(a - b, a - b) * dx)); }

/// A Poisson problem whose solution is in its space.
struct Poisson {
  Mesh mesh = unit_square(6, 5);
  FunctionSpace V{mesh, Lagrange(2)};
  TrialFunction u{V};
  TestFunction v{V};
  SpatialCoordinate x{mesh};
  Expr exact = 1 + x[0] * x[0] + 2 * x[1] * x[1];
  Form a = dot(grad(u), grad(v)) * dx;
  Form L = -6 * v * dx;
  DirichletBC bc{V, exact, {1, 2, 3, 4}};
  Function uh{V};

  SolveReport solve(const std::string& options) const {
    return weft::solve(a == L, uh, {.bcs = {bc}, .options = options});
  }
  double error() const { return distance(uh, exact); }
};

/// Flow through a channel with an open end, whose solution is in the Taylor-Hood space.
struct Channel {
  Mesh mesh = unit_square(6, 5);
  FunctionSpace W{mesh, Lagrange(2, {2}) * Lagrange(1)};
  SpatialCoordinate x{mesh};
  Constant viscosity{1.0};
  Expr velocity = as_vector({x[1] * (1 - x[1]), 0});
  Expr pressure = 2 * (1 - x[0]);  // over the viscosity
  DirichletBC bc{W.sub(0), velocity, {1, 3, 4}};
  Function w{W};
  LinearEquation equation = [&] {
    const auto [u, p] = split<2>(TrialFunction(W));
    const auto [v, q] = split<2>(TestFunction(W));
    return (viscosity * inner(grad(u), grad(v)) - p * div(v) - q * div(u)) * dx == 0 * q * dx;
  }();

  double error() const { return distance(w.sub(0), velocity) + distance(w.sub(1) / viscosity, pressure); }
};

}  // namespace weft::test
