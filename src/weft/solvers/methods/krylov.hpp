#pragma once

#include <weft/base/fail.hpp>
#include <weft/solvers/backend/options.hpp>
#include <weft/solvers/methods/field_split.hpp>
#include <weft/solvers/methods/fields.hpp>
#include <weft/solvers/methods/operators.hpp>
#include <weft/solvers/methods/shell.hpp>

#include <petscksp.h>

#include <list>
#include <map>
#include <optional>
#include <string>

namespace weft::solvers {

/// A factorisation has run out of the workspace that it was given.
struct OutOfWorkspace : Error {
  using Error::Error;
};

template <class... Values>
[[noreturn]] void fail_to_converge(fmt::format_string<Values...> format, Values&&... values) {
  throw ConvergenceError(fmt::format(format, std::forward<Values>(values)...));
}

/// Equips a KSP, alone or in a SNES, with field splits, null spaces, the program's preconditioners and checks of
/// factorisations. It must outlast the KSP's use. All calls are collective.
class Krylov {
 public:
  /// `ksp` has read `options`, which are in force. `operators` must outlast this.
  Krylov(KSP ksp, const Operators& operators, Options& options, const SolverOptions& given);
  Krylov(const Krylov&) = delete;
  Krylov& operator=(const Krylov&) = delete;

  /// Gives the matrices their null spaces, and the splits their solvers. Each solve does this by itself, but newer
  /// versions of PETSc have set the preconditioner up by then. So call it too whenever the matrices may be new.
  void prepare();

  /// Of the latest solve.
  int iterations() const;
  KSPConvergedReason reason() const;
  std::string describe_divergence() const;

  /// Throws unless the latest solve has really solved its system, and returns the norm of the residual.
  double verify(Vec b, Vec x) const;

 private:
  /// Gives a matrix a null space until the end of its scope, since other solvers may share the matrix.
  class Loan {
   public:
    using Setter = PetscErrorCode (*)(Mat, MatNullSpace);
    Loan(Mat matrix, Setter set, MatNullSpace modes);
    Loan(const Loan&) = delete;
    Loan& operator=(const Loan&) = delete;
    ~Loan();

   private:
    Mat matrix_;
    Setter set_;
  };

  void after_solve(Vec b, Vec x);
  void check_factorisation(Vec b, Vec x);
  [[noreturn]] void report_preconditioner_failure() const;
  [[noreturn]] void report_singular_matrix() const;

  KSP ksp_;
  PC pc_;
  const Operators& operators_;
  SolverOptions given_;  // with the null space as the matrix has it
  const Options& options_;
  FieldNorms norms_;
  std::optional<Shell> shell_;
  std::map<int, Shell> split_shells_;
  std::optional<FieldSplit> field_split_;
  bool splits_are_equipped_ = false;
  std::optional<Handle<MatNullSpace>> null_space_, near_null_space_;
  std::list<Loan> loans_;                          // during a solve
  std::optional<PetscObjectState> regular_state_;  // of the matrix when its factorisation last proved regular
};

/// Runs a whole solve under its options, and checks their spelling. `attempt` builds its PETSc objects where they are
/// missing, and returns whether it has applied the preconditioner. After a failure PETSc's objects cannot be trusted,
/// so `discard` drops them; if MUMPS lacked workspace, the attempt is then repeated with more. `path` is the prefix of
/// its options.
void run_solve(Options& options, const std::function<bool()>& attempt, const std::function<void()>& discard,
               const std::string& path = "");

}  // namespace weft::solvers
