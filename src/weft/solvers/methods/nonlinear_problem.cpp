#include <weft/solvers/methods/nonlinear_problem.hpp>

#include <weft/base/communicator.hpp>
#include <weft/base/threads.hpp>
#include <weft/solvers/backend/vectors.hpp>
#include <weft/solvers/methods/non_finite.hpp>

#include <algorithm>
#include <cfenv>
#include <limits>
#include <utility>

namespace weft::solvers {
namespace {

// While it lives, the threads that run loops round upwards.
class UpwardRounding {
 public:
  UpwardRounding() { set(FE_UPWARD); }
  UpwardRounding(const UpwardRounding&) = delete;
  UpwardRounding& operator=(const UpwardRounding&) = delete;
  ~UpwardRounding() { set(previous_); }

 private:
  static void set(int mode) {
#pragma omp parallel num_threads(threading().threads)
    std::fesetround(mode);
    std::fesetround(mode);  // LLVM's OpenMP gives this thread its old mode back after the region
  }
  int previous_ = std::fegetround();
};

}  // namespace

NonlinearProblem::NonlinearProblem(Form residual, Function unknown, SystemMatrix jacobian, Options& options,
                                   const SolverOptions& given)
    : residual_form_(std::move(residual)),
      unknown_(std::move(unknown)),
      constraints_(unknown_.space(), given.bcs.dirichlet(), jacobian.matrix().reduction()),
      jacobian_(std::move(jacobian)),
      operators_(jacobian_.matrix(), "the Jacobian", options, given, unknown_),
      residual_(unknown_.space()) {}

void NonlinearProblem::linearise() {
  jacobian_.update();
  operators_.update();
}

void NonlinearProblem::move_to(Vec x) {
  const VecView<const double> given(x);
  std::vector<double> values(given.begin(), given.end());
  constraints_.impose(values);
  if (world().any(!std::ranges::equal(values, unknown_.dat().read()))) {
    std::ranges::copy(values, unknown_.dat().write().begin());
  }
}

void NonlinearProblem::evaluate(Vec x, Vec residual) {
  move_to(x);
  if (const std::uint64_t version = input_version(residual_form_); residual_version_ != version) {
    assemble_vector(residual_form_, residual_);
    constraints_.reduce(residual_.dat());
    residual_version_ = version;
  }
  copy(residual_.dat(), residual);
  imbalance_ = operators_.null_space().balance(residual);
}

// Changing the last bits of x shows how well it can be stored, and rounding differently shows how much cancels within
// the form. Neither needs to know the size of any term.
void NonlinearProblem::estimate_rounding(Vec x, Vec error) {
  const Handle<Vec> nearby = vec_like(x), disturbed = vec_like(x);
  PETSC_TRY(VecCopy(x, nearby));
  scale_randomly(nearby);
  PETSC_TRY(VecAYPX(nearby, 4 * std::numeric_limits<double>::epsilon(), x));
  evaluate(x, error);
  move_to(nearby);
  {
    const UpwardRounding rounding;
    const Vector result = assemble_vector(residual_form_);
    constraints_.reduce(result.dat());
    copy(result.dat(), disturbed);
  }
  operators_.null_space().balance(disturbed);
  move_to(x);
  PETSC_TRY(VecAXPY(error, -1, disturbed));
}

void NonlinearProblem::require_finite_residual(std::string_view what) {
  if (has_non_finite(residual_.dat())) require_finite(unknown_.space(), assemble_vector(residual_form_).dat(), what);
}

void NonlinearProblem::require_balance(Vec x) const {
  operators_.null_space().require_small(imbalance_, jacobian_.matrix().mat(), x);
}

}  // namespace weft::solvers
