#pragma once

#include <weft/solvers/solver_options.hpp>

namespace demos {

/// A linear solver for Cahn-Hilliard whose iterations do not grow with the mesh. `potentials` is the space of mu, and
/// `weight` is theta * dt * lambda.
weft::SolverOptions schur_solver(const weft::FunctionSpace& potentials, double weight);

}  // namespace demos
