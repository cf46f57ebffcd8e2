#pragma once

#include <weft/solvers/solver_options.hpp>

// Everything here is collective.
namespace weft {

/// Solves `F == 0` for a function by Newton's method, as often as its data change. With no options the steps are found
/// by a direct method and damped where need be, and every field converges to about ten digits, whatever its units.
class NonlinearSolver {
 public:
  NonlinearSolver(const Form& residual, const Function& unknown, const SolverOptions& options = {});
  NonlinearSolver(const ResidualEquation& equation, const Function& unknown, const SolverOptions& options = {})
      : NonlinearSolver(equation.residual, unknown, options) {}

  /// Starts from the unknown's values. Conditions that hold the unknown see those, and it keeps them if this throws.
  SolveReport solve();

 private:
  class State;
  std::shared_ptr<State> state_;
};

/// One solve of `F == 0`.
SolveReport solve(const ResidualEquation& equation, const Function& unknown, const SolverOptions& options = {});

}  // namespace weft
