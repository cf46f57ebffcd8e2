#pragma once

#include <weft/solvers/solver_options.hpp>

// Everything here is collective.
namespace weft {

/// Solves `a == L` for a function, as often as its data change. The matrix and its preconditioner are kept for as long
/// as nothing in `a` changes. With no options it uses a direct method.
class LinearSolver {
 public:
  LinearSolver(const LinearEquation& equation, const Function& unknown, const SolverOptions& options = {});
  LinearSolver(const Form& bilinear, const Form& linear, const Function& unknown, const SolverOptions& options = {})
      : LinearSolver(bilinear == linear, unknown, options) {}

  /// Forms and conditions that hold the unknown see its values from before the call. It keeps those if this throws.
  SolveReport solve();

 private:
  friend SolveReport solve(const LinearEquation&, const Function&, const SolverOptions&);
  struct State;
  std::shared_ptr<State> state_;
};

/// One solve of `a == L`.
SolveReport solve(const LinearEquation& equation, const Function& unknown, const SolverOptions& options = {});

}  // namespace weft
