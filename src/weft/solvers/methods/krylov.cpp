#include <weft/solvers/methods/krylov.hpp>

#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>
#include <weft/base/log.hpp>
#include <weft/solvers/backend/vectors.hpp>
#include <weft/solvers/methods/accuracy.hpp>
#include <weft/solvers/methods/defaults.hpp>

#include <algorithm>
#include <cmath>
#include <utility>

namespace weft::solvers {
namespace {

std::string method_name(KSP ksp, PC pc) {
  KSPType method = nullptr;
  PCType preconditioner = nullptr;
  PETSC_TRY(KSPGetType(ksp, &method));
  PETSC_TRY(PCGetType(pc, &preconditioner));
  return fmt::format("-ksp_type {} -pc_type {}", method, preconditioner);
}

}  // namespace

Krylov::Loan::Loan(Mat matrix, Setter set, MatNullSpace modes) : matrix_(matrix), set_(set) {
  PETSC_TRY(set(matrix, modes));
}

Krylov::Loan::~Loan() { (void)set_(matrix_, nullptr); }

Krylov::Krylov(KSP ksp, const Operators& operators, Options& options, const SolverOptions& given)
    : ksp_(ksp),
      pc_(preconditioner_of(ksp)),
      operators_(operators),
      given_(given),
      options_(options),
      norms_(operators.system().space()) {
  given_.nullspace = operators.null_space().modes_of_matrix();
  const SquareMatrix& matrix = operators.approximation();
  const FunctionSpace& space = matrix.space();
  PETSC_TRY(KSPSetOperators(ksp, operators.system().mat(), operators.preconditioning()));
  if (operators.hierarchy() != nullptr) operators.hierarchy()->attach(pc_);
  if (given.preconditioner) shell_.emplace(given.preconditioner, matrix.whole().value(), space).attach(pc_);
  if (!given.nullspace.empty()) null_space_.emplace(span_on(given_.nullspace, space.owned_unknowns()).value());
  if (!given.near_nullspace.empty()) {
    auto span = span_on(given.near_nullspace, space.owned_unknowns());
    if (!span) fail("all modes of .near_nullspace are zero");
    near_null_space_.emplace(std::move(*span));
  }

  if (FieldSplit::is_wanted(options)) {
    field_split_.emplace(Split{space}, options).define(ksp, given_);
    const std::vector<Split>& splits = field_split_->splits();
    for (const auto& [split, preconditioner] : given.split_preconditioners) {
      if (split < 0 || split >= std::ssize(splits) || splits[split].size() != 1) {
        fail("a preconditioner is given for split {}, which must be one of 0 to {} and hold one field", split,
             splits.size() - 1);
      }
      split_shells_.try_emplace(split, preconditioner, matrix.whole().value(), splits[split].front());
    }
  } else if (!given.split_preconditioners.empty()) {
    warn("the program's own preconditioners are not used, since the options do not split by field");
  }

  const auto before = [](KSP, Vec, Vec, void* self) {
    return run_callback([&] { static_cast<Krylov*>(self)->prepare(); });
  };
  const auto after = [](KSP, Vec b, Vec x, void* self) {
    return run_callback([&] { static_cast<Krylov*>(self)->after_solve(b, x); });
  };
  PETSC_TRY(KSPSetPreSolve(ksp, before, this));
  PETSC_TRY(KSPSetPostSolve(ksp, after, this));
}

void Krylov::prepare() {
  loans_.clear();
  Mat applied = nullptr, preconditioning = nullptr;
  PETSC_TRY(KSPGetOperators(ksp_, &applied, &preconditioning));
  if (null_space_) loans_.emplace_back(applied, MatSetNullSpace, *null_space_);
  for (Mat mat : {applied, preconditioning}) {
    if (near_null_space_) loans_.emplace_back(mat, MatSetNearNullSpace, *near_null_space_);
  }
  // The splits' solvers exist only once the preconditioner is set up, which needs an assembled matrix.
  if (!field_split_ || std::exchange(splits_are_equipped_, true)) return;
  field_split_->define_nested(ksp_, given_);
  for (auto& [split, shell] : split_shells_) shell.attach(preconditioner_of(split_solvers(ksp_).at(split)));
}

void Krylov::after_solve(Vec b, Vec x) {
  loans_.clear();
  // A failure in one rank's block may be known to that rank alone.
  if (world().any(reason() == KSP_DIVERGED_PC_FAILED)) report_preconditioner_failure();
  if (factorises(options_)) check_factorisation(b, x);
  operators_.null_space().normalise(x);
}

void Krylov::check_factorisation(Vec b, Vec x) {
  const Handle<Mat>& factorised = operators_.preconditioning();
  PetscBool lagged = PETSC_FALSE;
  PETSC_TRY(KSPGetReusePreconditioner(ksp_, &lagged));
  // Whoever asks MUMPS to handle null pivots knows that the matrix is singular.
  const bool allows_null_space = options_.value("mat_mumps_icntl_24") == "1";
  if (lagged == PETSC_FALSE && !allows_null_space && regular_state_ != state_of(factorised)) {
    if (is_singular(factorised, pc_, norms_)) report_singular_matrix();
    regular_state_ = state_of(factorised);
  }
  const Handle<Mat>& mat = operators_.system().mat();
  if (lagged == PETSC_FALSE && options_.value("ksp_type") == "preonly" && !refine(mat, pc_, b, x, norms_)) {
    fail_to_converge(
        "the linear solve ({}) did not converge, even with iterative refinement. The matrix is singular or unfit for "
        "this "
        "method, or the units of its fields are some 1e17 apart",
        method_name(ksp_, pc_));
  }
}

void Krylov::report_preconditioner_failure() const {
  PCFailedReason here = PC_NOERROR;
  PETSC_TRY(PCGetFailedReason(pc_, &here));
  const auto cause = static_cast<PCFailedReason>(world().max<std::int32_t>(here));
  const bool zero_pivot = cause == PC_FACTOR_NUMERIC_ZEROPIVOT || cause == PC_FACTOR_STRUCT_ZEROPIVOT;
  if (zero_pivot && options_.value("pc_factor_mat_solver_type") == "mumps") report_singular_matrix();
  const std::string message =
      fmt::format("the linear solve ({}) failed with DIVERGED_PC_FAILED: {}{}", method_name(ksp_, pc_),
                  PCFailedReasons[cause], zero_pivot ? ". The matrix is singular, or needs pivoting" : "");
  if (cause == PC_FACTOR_OUTMEMORY || cause == PC_FACTOR_OTHER) throw OutOfWorkspace(message);
  throw ConvergenceError(message);
}

void Krylov::report_singular_matrix() const {
  if (operators_.has_separate_approximation()) {
    fail_to_converge("the preconditioner's matrix is singular to working precision, so it cannot be factorised");
  }
  fail_to_converge(
      "{} is singular to working precision, so the problem has no unique solution. Is a Dirichlet condition missing, "
      "or is a field such as a pressure fixed only up to a constant? Then give all such modes as .nullspace",
      operators_.name());
}

int Krylov::iterations() const {
  PetscInt count = 0;
  PETSC_TRY(KSPGetIterationNumber(ksp_, &count));
  return static_cast<int>(count);
}

KSPConvergedReason Krylov::reason() const {
  KSPConvergedReason reason = KSP_CONVERGED_ITERATING;
  PETSC_TRY(KSPGetConvergedReason(ksp_, &reason));
  return reason;
}

std::string Krylov::describe_divergence() const {
  PetscReal residual = 0;
  PETSC_TRY(KSPGetResidualNorm(ksp_, &residual));
  return fmt::format("the linear solve ({}) did not converge: {} after {} iterations, with a residual of {:.3g}",
                     method_name(ksp_, pc_), KSPConvergedReasons[reason()], iterations(), residual);
}

double Krylov::verify(Vec b, Vec x) const {
  if (reason() < 0) fail_to_converge("{}", describe_divergence());
  if (!is_finite(x))
    fail_to_converge("the linear solve ({}) gave a solution that is not finite", method_name(ksp_, pc_));

  const Handle<Vec> difference = vec_like(b);
  const Handle<Mat>& mat = operators_.system().mat();
  compute_residual(mat, x, b, difference);
  const double residual = norm(difference), load = norm(b);
  PetscReal relative = 0, absolute = 0;
  PETSC_TRY(KSPGetTolerances(ksp_, &relative, &absolute, nullptr, nullptr));
  if (residual <= std::max(relative * load, absolute)) return residual;

  if (reason() != KSP_CONVERGED_ITS) {
    // A preconditioned residual may rightly be far below the true one, but not while that has hardly fallen.
    if (residual <= std::max(1e-2, 1e4 * relative) * load || reason() == KSP_CONVERGED_ATOL) return residual;
  }
  // What rounding leaves is as good as it gets, unless a huge null vector in the solution accounts for it.
  double terms = load;
  for (const double size : term_sizes(mat, x, norms_)) terms += size;
  const bool is_regular = regular_state_ && !operators_.has_separate_approximation();
  if (residual <= 1e-13 * terms && (is_regular || residual <= 1e-4 * load)) return residual;
  fail_to_converge("the linear solve ({}) did not converge: its true residual is {:.3g} times the right-hand side. {}",
                   method_name(ksp_, pc_), residual / load,
                   reason() == KSP_CONVERGED_ITS && !factorises(options_)
                       ? "This preconditioner is not exact, so it needs a Krylov method that tests for convergence"
                       : "The matrix may be singular, or unfit for this method");
}

void run_solve(Options& options, const std::function<bool()>& attempt, const std::function<void()>& discard,
               const std::string& path) {
  bool all_set_up = false;
  for (bool solved = false; !solved;) {
    try {
      options.run([&] { all_set_up = attempt(); });
      solved = true;
    } catch (const OutOfWorkspace&) {
      discard();
      if (!enlarge_workspace(options, path)) throw;
    } catch (const Error&) {
      discard();
      options.check_use(false);  // a misspelt option is the likelier cause
      throw;
    } catch (...) {
      discard();
      throw;
    }
  }
  options.check_use(all_set_up);
}

}  // namespace weft::solvers
