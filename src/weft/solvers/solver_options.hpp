#pragma once

#include <weft/base/error.hpp>
#include <weft/solvers/conditions/conditions.hpp>
#include <weft/solvers/matrix.hpp>

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace weft {

/// An approximate inverse that the program supplies, of a whole system or of one field split. Its calls are collective,
/// and may assemble, multiply and use other solvers. Constrained unknowns are looked after for it.
class Preconditioner {
 public:
  virtual ~Preconditioner() = default;

  /// Called before the first apply() after the matrix of the whole system, or of a preconditioner_form, has changed.
  virtual void set_up(const Matrix& /*system*/) {}

  /// Sets `correction`, which starts at zero. For a split, both are in the collapsed space of its field.
  virtual void apply(const Vector& residual, const Function& correction) = 0;
};

struct SolverOptions {
  /// Where two Dirichlet conditions meet, the later one wins. Multi-point constraints hold as well as those.
  Conditions bcs;

  /// PETSc's options, such as "-ksp_type cg -pc_type hypre". The command line overrides them.
  std::string options;

  /// With the prefix "flow", the solver takes -flow_ksp_type from the command line, and not -ksp_type.
  std::string prefix;

  /// For Newton's method, in place of the derivative of the residual.
  std::optional<Form> jacobian;

  std::shared_ptr<Preconditioner> preconditioner;

  /// By the number of the split. In a Schur factorisation, that of split 1 stands for the Schur complement's inverse.
  std::map<int, std::shared_ptr<Preconditioner>> split_preconditioners;

  /// A bilinear form from whose matrix the preconditioner is made, in place of the system's.
  std::optional<Form> preconditioner_form;

  /// A basis of the matrix's null space, such as constant_modes(W.sub(1)). The solution is orthogonal to it in L2.
  std::vector<Function> nullspace;

  /// The same for the matrix's transpose, if it is another space.
  std::vector<Function> transpose_nullspace;

  /// Subtracts from the source term whatever keeps a singular problem from having solutions, in place of throwing.
  bool remove_imbalance = false;

  /// Functions of low energy for algebraic multigrid to keep on its coarse levels, such as rigid_body_modes(V).
  std::vector<Function> near_nullspace;
};

/// A solver has found no solution. Unlike a mistake in its use, a shorter time step or another method may mend this.
struct ConvergenceError : Error {
  using Error::Error;
};

/// What one solve took. Residuals are 2-norms over the free unknowns, with no preconditioner in them.
struct SolveReport {
  int newton_iterations = 0;  ///< none in a linear solve
  int linear_iterations = 0;  ///< of all Newton steps together; a direct solve counts as one
  int matrices_assembled = 0;
  double initial_residual = 0;  ///< in a linear solve, that of zero
  double residual = 0;
};

}  // namespace weft
