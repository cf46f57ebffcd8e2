#include <weft/solvers/methods/linear_method.hpp>

#include <weft/base/communicator.hpp>
#include <weft/solvers/backend/vectors.hpp>

#include <utility>

namespace weft::solvers {
namespace {

Handle<KSP> ksp_for(const SquareMatrix& matrix, const Options& options) {
  Handle<KSP> ksp([](KSP* made) { return KSPCreate(world().handle(), made); });
  if (!options.prefix().empty()) PETSC_TRY(KSPSetOptionsPrefix(ksp, options.prefix().c_str()));
  PETSC_TRY(KSPSetOperators(ksp, matrix.mat(), matrix.mat()));
  PETSC_TRY(KSPSetFromOptions(ksp));
  return ksp;
}

}  // namespace

LinearMethod::Objects::Objects(const Operators& operators, Options& options, const SolverOptions& given)
    : ksp(ksp_for(operators.system(), options)),
      krylov(ksp, operators, options, given),
      b([&](Vec* vec) { return MatCreateVecs(operators.system().mat(), nullptr, vec); }),
      x(vec_like(b)) {}

LinearMethod::LinearMethod(Purpose purpose, SolverOptions given)
    : purpose_(purpose), given_(std::move(given)), options_(options_for(purpose, given_)) {
  if (given_.jacobian) fail("a linear solver takes no Jacobian");
}

bool LinearMethod::needs_only_hypre() const {
  return solvers::needs_only_hypre(options_) && !given_.preconditioner_form && given_.nullspace.empty() &&
         given_.near_nullspace.empty() && given_.bcs.multi_point().empty();
}

SolveReport LinearMethod::solve(const SquareMatrix& matrix, const Vector& b, const Function& x,
                                const Constraints* constraints) {
  const Function whole = x.space().is_part() ? x.copy() : x;
  if (!operators_) operators_.emplace(matrix, "the matrix", options_, given_);
  if (operators_->read_modes()) objects_.reset();
  const NullSpace& null_space = operators_->null_space();
  const int earlier_assemblies = operators_->assemblies();
  operators_->update();
  SolveReport report;
  const auto attempt = [&] {
    if (!objects_) objects_.emplace(*operators_, options_, given_);
    Krylov& krylov = objects_->krylov;
    copy(b.dat(), objects_->b);
    const std::vector<double> imbalance = null_space.balance(objects_->b);
    copy(whole.dat(), objects_->x);
    if (constraints != nullptr) constraints->clear(VecView<double>(objects_->x));
    // No relative tolerance can be met on the way from a guess to zero.
    if (purpose_ == Purpose::solution && norm(objects_->b) == 0) PETSC_TRY(VecZeroEntries(objects_->x));
    krylov.prepare();
    PETSC_TRY(KSPSolve(objects_->ksp, objects_->b, objects_->x));
    report.linear_iterations = krylov.iterations();
    if (purpose_ == Purpose::solution) {
      report.residual = krylov.verify(objects_->b, objects_->x);
      null_space.require_small(imbalance, matrix.mat(), objects_->x);
      report.initial_residual = norm(objects_->b);
    } else if (krylov.reason() < 0 && krylov.reason() != KSP_DIVERGED_ITS) {
      fail_to_converge("within a preconditioner, {}", krylov.describe_divergence());
    }
    return report.linear_iterations > 0;
  };
  run_solve(options_, attempt, [&] { objects_.reset(); });
  report.matrices_assembled = operators_->assemblies() - earlier_assemblies;
  if (constraints != nullptr) constraints->impose(VecView<double>(objects_->x));
  null_space.normalise_solution(objects_->x);
  copy(objects_->x, whole.dat());
  if (x.space().is_part()) x.assign(whole);
  return report;
}

}  // namespace weft::solvers
