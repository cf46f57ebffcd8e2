#include <weft/solvers/linear_solver.hpp>

#include <weft/solvers/backend/matrix_storage.hpp>
#include <weft/solvers/methods/constraints.hpp>
#include <weft/solvers/methods/linear_method.hpp>
#include <weft/solvers/methods/non_finite.hpp>
#include <weft/solvers/methods/requirements.hpp>

namespace weft {

using namespace solvers;

struct LinearSolver::State {
  State(const LinearEquation& equation, const Function& u, const SolverOptions& options)
      : unknown(u),
        linear(equation.linear),
        method(Purpose::solution, options),
        matrix(equation.bilinear, options.bcs.dirichlet(), Reduction::of(linear.test_space(), options.bcs),
               matrix_type(method.options()), method.options(), "the matrix"),
        constraints(linear.test_space(), options.bcs.dirichlet(), matrix.matrix().reduction()),
        right_hand_side(linear.test_space()) {}

  // Constrained rows are zero, so that tolerances measure the real equations and not the prescribed values.
  void assemble_right_hand_side() {
    assemble_vector(linear, right_hand_side);
    constraints.lift(matrix.form(), right_hand_side);
    constraints.reduce(right_hand_side.dat());
    if (has_non_finite(right_hand_side.dat())) {
      require_finite(right_hand_side.space(), assemble_vector(linear).dat(), "the right-hand side");
      require_finite(right_hand_side.space(), right_hand_side.dat(), "the matrix");
    }
  }

  SolveReport solve(bool for_the_last_time) {
    const int earlier_assemblies = matrix.assemblies();
    constraints.evaluate();
    matrix.update();
    assemble_right_hand_side();
    if (for_the_last_time && method.needs_only_hypre()) matrix.matrix().whole()->storage().give_to_hypre();

    SolveReport report = method.solve(matrix.matrix(), right_hand_side, unknown, &constraints);
    report.matrices_assembled += matrix.assemblies() - earlier_assemblies;
    return report;
  }

  Function unknown;
  Form linear;
  LinearMethod method;
  SystemMatrix matrix;
  Constraints constraints;
  Vector right_hand_side;
};

LinearSolver::LinearSolver(const LinearEquation& equation, const Function& unknown, const SolverOptions& options) {
  const FunctionSpace space = unknown.space().collapse();
  require_form_on(space, equation.bilinear, 2, "the left-hand side");
  require_form_on(space, equation.linear, 1, "the right-hand side");
  state_ = std::make_shared<State>(equation, unknown, options);
}

SolveReport LinearSolver::solve() { return state_->solve(false); }

SolveReport solve(const LinearEquation& equation, const Function& unknown, const SolverOptions& options) {
  return LinearSolver(equation, unknown, options).state_->solve(true);
}

}  // namespace weft
