#pragma once

#include <weft/solvers/solver_options.hpp>

// Solvers for matrices that the program has assembled. They notice when the matrix changes. All calls are collective.
namespace weft {

namespace solvers {
class LinearMethod;
}

/// Solves with a matrix, with the defaults and checks of a LinearSolver. Conditions must be in the system already.
class MatrixSolver {
 public:
  explicit MatrixSolver(Matrix matrix, const SolverOptions& options = {});

  SolveReport solve(const Function& solution, const Vector& right_hand_side);

 private:
  Matrix matrix_;
  std::shared_ptr<solvers::LinearMethod> method_;
  std::optional<std::int64_t> finite_state_;  // of the matrix when it was last checked
};

/// One solve of `matrix * solution = right_hand_side`.
SolveReport solve(const Matrix& matrix, const Function& solution, const Vector& right_hand_side,
                  const SolverOptions& options = {});

/// A solve that need not converge, as a preconditioner or within one. Unless the options name a Krylov method it
/// applies their preconditioner once, so "-pc_type hypre" is one multigrid cycle.
class ApproximateInverse final : public Preconditioner {
 public:
  /// The prefix keeps the command line's options for the outer solver away from this one.
  ApproximateInverse(Matrix matrix, const std::string& options, const std::string& prefix = "inner");

  /// With all that a MatrixSolver takes, such as a null space. An empty prefix stands for "inner".
  ApproximateInverse(Matrix matrix, SolverOptions options);

  void apply(const Vector& residual, const Function& correction) override;

 private:
  Matrix matrix_;
  std::shared_ptr<solvers::LinearMethod> method_;
};

}  // namespace weft
