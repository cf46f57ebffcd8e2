// The concentration c of one of two phases flows down the gradient of the chemical potential mu, which is the
// derivative of the free energy E. Nothing crosses the boundary, so the mass stays constant while E falls.
//
//   E = integral of f(c) + lambda/2 |grad(c)|^2,   f = 100 c^2 (1 - c)^2
//   dc/dt = div(grad(mu)),                         mu = f'(c) - lambda div(grad(c))
//
// Keeping mu as an unknown makes both equations of second order, so that continuous elements will do. A step of the
// theta method from (c0, mu0) finds (c, mu) such that, for all test functions q and v,
//
//   (c - c0, q) + dt (grad(theta mu + (1 - theta) mu0), grad(q)) = 0
//   (mu - f'(c), v) - lambda (grad(c), grad(v)) = 0.
#include "cahn_hilliard_model.hpp"

#include "cahn_hilliard_solvers.hpp"

#include <weft/base/log.hpp>
#include <weft/weft.hpp>

namespace demos {

using namespace weft;

CahnHilliard::CahnHilliard(const Mesh& mesh, const Parameters& parameters)
    : parameters_(parameters),
      dt_(parameters.dt),
      state_(FunctionSpace(mesh, Lagrange(parameters.degree) * Lagrange(parameters.degree))),
      previous_(state_.space()) {
  const auto [c, mu] = split<2>(state_);
  const auto [c0, mu0] = split<2>(previous_);
  const auto [q, v] = split<2>(TestFunction(state_.space()));
  const Constant lambda(parameters.lambda), theta(parameters.theta);

  const Expr phase = variable(c);
  const Expr f = 100 * pow(phase * (1 - phase), 2);
  const Form transport = ((c - c0) * q + dt_ * dot(grad(theta * mu + (1 - theta) * mu0), grad(q))) * dx;
  const Form potential = ((mu - diff(f, phase)) * v - lambda * dot(grad(c), grad(v))) * dx;
  residual_ = transport + potential;
  solver_ = choose_solver(state_.space(), parameters);
  newton_.emplace(residual_, state_, solver_options(solver_, state_.space(), parameters));

  mass_ = c * dx;
  energy_ = (f + lambda / 2 * dot(grad(c), grad(c))) * dx;

  concentration().randomise(parameters.seed);
  concentration().assign(0.63 + 0.02 * (0.5 - concentration()));
}

SolveReport CahnHilliard::step() { return advance(parameters_.dt); }

SolveReport CahnHilliard::advance(double duration) {
  while (duration <= dt_.value()) {
    try {
      previous_.assign(state_);
      return newton_->solve();
    } catch (const ConvergenceError& error) {
      recover_from(error);
    }
  }
  const SolveReport first_half = advance(duration / 2);
  SolveReport report = advance(duration / 2);
  report.newton_iterations += first_half.newton_iterations;
  report.linear_iterations += first_half.linear_iterations;
  report.matrices_assembled += first_half.matrices_assembled;
  return report;
}

// A failed solve has left the state as it was. Beyond dt = 1e-5 even LU may fail, as a step then has many solutions.
void CahnHilliard::recover_from(const ConvergenceError& error) {
  if (solver_ != Solver::lu && !parameters_.solver) {
    warn(std::string(error.what()) + "\nGoing on with LU.");
    solver_ = Solver::lu;
    newton_.emplace(residual_, state_, solver_options(solver_, state_.space(), parameters_));
  } else if (solver_ == Solver::lu && dt_.value() > 1e-5) {
    dt_.assign(dt_.value() / 2);
    warn(std::string(error.what()) + "\nGoing on in steps of half the length.");
  } else {
    throw error;
  }
}

}  // namespace demos
