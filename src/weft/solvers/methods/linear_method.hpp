#pragma once

#include <weft/solvers/backend/handle.hpp>
#include <weft/solvers/methods/constraints.hpp>
#include <weft/solvers/methods/defaults.hpp>
#include <weft/solvers/methods/krylov.hpp>

#include <optional>

namespace weft::solvers {

/// Solves with a matrix. PETSc sets the preconditioner up again whenever the matrix has changed.
class LinearMethod {
 public:
  LinearMethod(Purpose purpose, SolverOptions given);

  Options& options() { return options_; }

  /// Whether the matrix may be turned into hypre's own kind.
  bool needs_only_hypre() const;

  /// `x` holds a guess, for options that use one, and changes only on success. The matrix must be the same each time.
  /// With `constraints`, those unknowns are zero during the solve and take their values after it.
  SolveReport solve(const SquareMatrix& matrix, const Vector& b, const Function& x,
                    const Constraints* constraints = nullptr);

 private:
  struct Objects {
    Objects(const Operators& operators, Options& options, const SolverOptions& given);
    Handle<KSP> ksp;
    Krylov krylov;
    Handle<Vec> b, x;
  };

  Purpose purpose_;
  SolverOptions given_;
  Options options_;
  std::optional<Operators> operators_;
  std::optional<Objects> objects_;
};

}  // namespace weft::solvers
