#include "cahn_hilliard_solvers.hpp"

#include "schur_preconditioner.hpp"

#include <weft/base/communicator.hpp>

#include <cmath>

namespace demos {

using namespace weft;
using Solver = CahnHilliard::Solver;

std::string name_of(Solver solver) { return solver == Solver::lu ? "lu" : solver == Solver::ilu ? "ilu" : "schur"; }

Solver choose_solver(const FunctionSpace& space, const CahnHilliard::Parameters& parameters) {
  // Where f'' is at its lowest, -100, the Schur complement turns indefinite as this passes 1. It is 1.25 at dt = 1e-5.
  const double instability = parameters.theta * parameters.dt * 100 * 100 / (4 * parameters.lambda);
  if (instability > 1.251) return Solver::lu;
  if (parameters.solver) return *parameters.solver;

  // The mass matrix dominates over distances beyond `reach`, so ILU does well unless that spans many nodes.
  const Mesh& mesh = space.mesh();
  const double reach = std::pow(parameters.theta * parameters.dt * parameters.lambda, 0.25);
  const double spacing = std::pow(assemble_scalar(1 * dx(mesh)) / (0.5 * space.dim()), 1.0 / mesh.dimension());
  return instability < 0.8 && reach < 3.5 * spacing ? Solver::ilu : Solver::schur;
}

SolverOptions solver_options(Solver solver, const FunctionSpace& space, const CahnHilliard::Parameters& parameters) {
  SolverOptions chosen;
  if (solver == Solver::schur)
    chosen = schur_solver(space.sub(1), parameters.theta * parameters.dt * parameters.lambda);
  if (solver == Solver::ilu) {
    // Blocks keep c and mu of a node together, so that their coupling is inverted exactly.
    chosen.options = "-mat_type baij -sub_pc_factor_levels 1 -sub_pc_factor_mat_ordering_type rcm";
    chosen.options += world().size() == 1 ? " -pc_type bjacobi" : " -pc_type asm";
  }
  // Looser linear solves cost no accuracy, since Newton's method has its own test, and hardly any steps.
  if (solver != Solver::lu) chosen.options += " -ksp_rtol 1e-4 -ksp_max_it 500";
  chosen.options += " -snes_max_it 30 " + parameters.options;
  return chosen;
}

}  // namespace demos
