// The spaces and forms of the assembly suite, as ufl_forms.py has them for the peers.
#pragma once

#include <weft/weft.hpp>

#include <string>

namespace weft::bench {

inline Element make_element(const std::string& form, int degree) {
  if (form == "sipg") return DG(degree);
  if (form == "darcy") return RT(degree) * DG(degree - 1);
  if (form == "stokes" || form == "navier_stokes") return Lagrange(degree, {3}) * Lagrange(degree - 1);
  if (form == "maxwell") return N1curl(degree);
  if (form == "cahn_hilliard") return Lagrange(degree) * Lagrange(degree);
  const bool is_vector = form.ends_with("elasticity") || form == "neohookean" || form == "burgers";
  return is_vector ? Lagrange(degree, {3}) : Lagrange(degree);
}

inline Expr hooke_stress(const Expr& strain) { return 2 * 1.5 * strain + 2.25 * tr(strain) * Identity(3); }

inline Form residual(const std::string& name, const Function& u, const Function& old, const Expr& weight,
                     const Measure& dx) {
  const TestFunction v(u.space());
  if (name == "mass") return weight * u * v * dx;
  if (name == "helmholtz") return weight * (inner(grad(u), grad(v)) + u * v) * dx;
  if (name == "elasticity") return weight * inner(hooke_stress(sym(grad(u))), sym(grad(v))) * dx;
  if (name == "hyperelasticity") {
    const Expr F = Identity(3) + grad(u), strain = (dot(transpose(F), F) - Identity(3)) / 2;
    return weight * inner(dot(F, hooke_stress(strain)), grad(v)) * dx;
  }
  if (name == "burgers") return (inner(20 * (u - old) + dot(grad(u), u), v) + 0.01 * inner(grad(u), grad(v))) * dx;
  if (name == "maxwell") return (inner(curl(u), curl(v)) + inner(u, v)) * dx;
  if (name == "stokes" || name == "navier_stokes" || name == "darcy") {
    const auto [w, p] = split<2>(u);
    const auto [z, q] = split<2>(v);
    const Expr flow = name == "darcy" ? weight * inner(w, z) : inner(grad(w), grad(z));
    return (flow + (name == "navier_stokes" ? inner(dot(grad(w), w), z) : 0) - p * div(z) - q * div(w)) * dx;
  }
  if (name == "supg") {
    const SpatialCoordinate x(u.space().mesh());
    const Expr wind = as_vector({2 + x[1] * weight, 1 - x[0]});
    const Expr upwind = CellDiameter(u.space().mesh()) / 4 * dot(wind, grad(v));
    return (dot(wind, grad(u)) * (v + upwind) + 0.01 * (inner(grad(u), grad(v)) - div(grad(u)) * upwind)) * dx;
  }
  if (name == "biharmonic") {
    const Expr n = FacetNormal(u.space().mesh()), kink_u = jump(grad(u), n), kink_v = jump(grad(v), n);
    const Expr coupling = 8 / avg(CellDiameter(u.space().mesh())) * kink_u * kink_v - avg(div(grad(u))) * kink_v -
                          kink_u * avg(div(grad(v)));
    // A thin plate under tension. Bending alone would leave both sides with only five good digits on a fine mesh.
    return (1e-6 * div(grad(u)) * div(grad(v)) + inner(grad(u), grad(v))) * dx + 1e-6 * coupling * dS;
  }
  if (name == "radiation") return (1 + u * u) * inner(grad(u), grad(v)) * dx + pow(u, 4) * v * ds.degree(9);
  if (name == "sipg") {
    const Expr n = FacetNormal(u.space().mesh()), penalty = 10 / avg(CellDiameter(u.space().mesh()));
    const Expr coupling =
        penalty * dot(jump(u, n), jump(v, n)) - dot(avg(grad(u)), jump(v, n)) - dot(jump(u, n), avg(grad(v)));
    return inner(grad(u), grad(v)) * dx + coupling * dS;
  }
  if (name == "neohookean") {
    const Expr F = Identity(3) + grad(u), log_J = ln(det(F));
    const Expr energy = 3.8 / 2 * (inner(F, F) - 3) - 3.8 * log_J + 5.7 / 2 * pow(log_J, 2);
    return derivative(energy * dx.degree(4), u);
  }
  const Expr c = variable(u[0]), slope = diff(100 * pow(c, 2) * pow(1 - c, 2), c);
  const Expr transport = (u[0] - old[0]) * v[0] + 5e-6 * inner(grad(0.5 * old[1] + 0.5 * u[1]), grad(v[0]));
  return (transport + (u[1] - slope) * v[1] - 0.01 * inner(grad(u[0]), grad(v[1]))) * dx;
}

}  // namespace weft::bench
