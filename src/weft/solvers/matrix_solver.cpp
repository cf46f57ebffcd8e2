#include <weft/solvers/matrix_solver.hpp>

#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>
#include <weft/solvers/backend/matrix_storage.hpp>
#include <weft/solvers/methods/linear_method.hpp>
#include <weft/solvers/methods/non_finite.hpp>
#include <weft/solvers/methods/requirements.hpp>

#include <utility>

namespace weft {

using namespace solvers;

namespace {

std::shared_ptr<LinearMethod> method_for_matrix(Purpose purpose, const SolverOptions& options) {
  if (!options.bcs.empty()) fail("a solver for an assembled matrix takes no conditions: give them to assemble_system");
  auto method = std::make_shared<LinearMethod>(purpose, options);
  if (const auto type = method->options().value("mat_type"); type && evaluation_for(*type)) {
    fail("-mat_type {} needs a form to solve with, but this solver is given an assembled matrix", *type);
  }
  return method;
}

SolveReport solve_checking_spaces(LinearMethod& method, const Matrix& matrix, const Vector& b, const Function& x) {
  require_same_space(matrix.test_space(), "for a solve, the matrix's rows", matrix.trial_space(), "columns");
  require_same_space(b.space(), "the right-hand side", matrix.test_space(), "the matrix's rows");
  require_same_space(x.space().collapse(), "the solution", matrix.trial_space(), "the matrix's columns");
  return method.solve(matrix, b, x);
}

}  // namespace

MatrixSolver::MatrixSolver(Matrix matrix, const SolverOptions& options)
    : matrix_(std::move(matrix)), method_(method_for_matrix(Purpose::solution, options)) {}

SolveReport MatrixSolver::solve(const Function& solution, const Vector& right_hand_side) {
  if (const std::int64_t state = state_of(matrix_.storage().mat()); world().any(finite_state_ != state)) {
    require_finite(matrix_, "the matrix");
    finite_state_ = state;
  }
  require_finite(right_hand_side.space(), right_hand_side.dat(), "the right-hand side");
  return solve_checking_spaces(*method_, matrix_, right_hand_side, solution);
}

SolveReport solve(const Matrix& matrix, const Function& solution, const Vector& right_hand_side,
                  const SolverOptions& options) {
  return MatrixSolver(matrix, options).solve(solution, right_hand_side);
}

ApproximateInverse::ApproximateInverse(Matrix matrix, const std::string& options, const std::string& prefix)
    : matrix_(std::move(matrix)),
      method_(method_for_matrix(Purpose::approximation, {.options = options, .prefix = prefix})) {}

ApproximateInverse::ApproximateInverse(Matrix matrix, SolverOptions options) : matrix_(std::move(matrix)) {
  if (options.prefix.empty()) options.prefix = "inner";
  method_ = method_for_matrix(Purpose::approximation, options);
}

void ApproximateInverse::apply(const Vector& residual, const Function& correction) {
  solve_checking_spaces(*method_, matrix_, residual, correction);
}

}  // namespace weft
