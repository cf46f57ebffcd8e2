#pragma once

#include <weft/op2/traced_maths.hpp>

#include <array>

#include "airfoil_mesh.hpp"

// The Euler equations by finite volumes. A cell's state q is (density, x momentum, y momentum, energy). These lambdas
// serve as traced kernels and as plain callables alike.
namespace demos::euler {

using weft::op2::fabs, weft::op2::select, weft::op2::sqrt;

constexpr double heat_ratio = 1.4, courant_number = 0.9, smoothing = 0.05, mach_number = 0.4;

/// At unit density and pressure.
inline std::array<double, 4> free_stream() {
  const double speed = mach_number * sqrt(heat_ratio);
  return {1, speed, 0, 1 / (heat_ratio - 1) + speed * speed / 2};
}

template <class Real>
struct Gas {
  Real u, v, pressure;
};

auto gas_in(const auto& q) {
  const auto volume = 1.0 / q[0], u = volume * q[1], v = volume * q[2];
  return Gas{u, v, (heat_ratio - 1) * (q[3] - 0.5 * (u * q[1] + v * q[2]))};
}

/// Through an edge whose normal is (dy, -dx).
auto flux(const auto& q, const auto& dx, const auto& dy) {
  const auto [u, v, p] = gas_in(q);
  const auto w = u * dy - v * dx;
  return std::array{q[0] * w, q[1] * w + p * dy, q[2] * w - p * dx, (q[3] + p) * w};
}

/// The mean of two states' fluxes, with enough diffusion to be stable.
auto smoothed_flux(const auto& q1, const auto& q2, const auto& dx, const auto& dy, const auto& rate) {
  auto f = flux(q1, dx, dy);
  const auto f2 = flux(q2, dx, dy);
  for (int n = 0; n < 4; ++n) f[n] = 0.5 * (f[n] + f2[n]) + rate * (q1[n] - q2[n]);
  return f;
}

constexpr auto save = [](auto q, auto old) {
  for (int n = 0; n < 4; ++n) old[n] = q[n];
};

/// A cell's area over its own time step.
constexpr auto step_rate = [](auto x, auto q, auto rate) {
  const auto [u, v, p] = gas_in(q);
  const auto sound = sqrt(heat_ratio * p * (1.0 / q[0]));
  const auto through = [&, u = u, v = v](int from, int to) {
    const auto dx = x[to][0] - x[from][0], dy = x[to][1] - x[from][1];
    return fabs(u * dy - v * dx) + sound * sqrt(dx * dx + dy * dy);
  };
  rate[0] = (through(0, 1) + through(1, 2) + through(2, 3) + through(3, 0)) * (1 / courant_number);
};

constexpr auto edge_flux = [](auto x, auto q, auto rate, auto residual) {
  const auto f =
      smoothed_flux(q[0], q[1], x[0][0] - x[1][0], x[0][1] - x[1][1], 0.5 * smoothing * (rate[0][0] + rate[1][0]));
  for (int n = 0; n < 4; ++n) residual[0][n] += f[n];
  for (int n = 0; n < 4; ++n) residual[1][n] -= f[n];
};

constexpr auto side_flux = [](auto x, auto q, auto rate, auto kind, auto outside, auto residual) {
  const auto dx = x[0][0] - x[1][0], dy = x[0][1] - x[1][1], p = gas_in(q).pressure;
  const auto open = smoothed_flux(q, outside, dx, dy, smoothing * rate[0]);
  const decltype(open) closed{0.0, p * dy, -p * dx, 0.0};
  for (int n = 0; n < 4; ++n) residual[n] += select(kind[0] == AirfoilMesh::wall, closed[n], open[n]);
};

constexpr auto update = [](auto old, auto rate, auto q, auto residual, auto squares) {
  const auto step = 1.0 / rate[0];
  for (int n = 0; n < 4; ++n) {
    const auto change = step * residual[n];
    q[n] = old[n] - change;
    residual[n] = 0.0;
    squares[0] += change * change;
  }
};

}  // namespace demos::euler
