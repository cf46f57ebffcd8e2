#include <weft/solvers/nonlinear_solver.hpp>

#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>
#include <weft/forms/language/form_operators.hpp>
#include <weft/solvers/backend/vectors.hpp>
#include <weft/solvers/methods/defaults.hpp>
#include <weft/solvers/methods/krylov.hpp>
#include <weft/solvers/methods/newton_control.hpp>
#include <weft/solvers/methods/non_finite.hpp>
#include <weft/solvers/methods/requirements.hpp>

#include <algorithm>

namespace weft {

using namespace solvers;

namespace {

Options newton_options(const SolverOptions& given) {
  Options options = options_for(Purpose::newton_step, given);
  // NewtonControl takes the place of PETSc's line search and of each tolerance that the user does not give.
  const bool controlled = options.value("snes_type").value_or("newtonls") == "newtonls";
  options.set_default("snes_atol", "0");
  options.set_default("snes_rtol", controlled ? "0" : "1e-10");
  if (controlled) {
    options.set_default("snes_stol", "0");
    options.set_default("snes_linesearch_type", "basic");
    options.set_default("snes_divergence_tolerance", "1e100");
    options.set_default("snes_max_it", "100");
  }
  return options;
}

NewtonControl::Settings control_settings(SNES snes, const Options& options, const SolverOptions& solver) {
  constexpr double usual_step_tolerance = 1e-8;
  PetscReal given = 0;
  PETSC_TRY(SNESGetTolerances(snes, nullptr, nullptr, &given, nullptr, nullptr));
  return {
      .damp = !options.is_given("snes_linesearch_type"),
      .step_tolerance = options.is_given("snes_stol") ? std::min(given, usual_step_tolerance) : usual_step_tolerance,
      .factorised = solves_directly(options, solver)};
}

KSP ksp_of(SNES snes) {
  KSP ksp = nullptr;
  PETSC_TRY(SNESGetKSP(snes, &ksp));
  return ksp;
}

using Linearise = std::function<void(Vec x, Mat applied)>;

Handle<SNES> snes_for(NonlinearProblem& problem, Linearise& linearise, Mat jacobian, Vec residual,
                      const Options& options) {
  const auto evaluate = [](SNES, Vec x, Vec result, void* context) {
    return run_callback([&] { static_cast<NonlinearProblem*>(context)->evaluate(x, result); });
  };
  const auto call_linearise = [](SNES, Vec x, Mat applied, Mat, void* context) {
    return run_callback([&] { (*static_cast<Linearise*>(context))(x, applied); });
  };
  Handle<SNES> snes([](SNES* made) { return SNESCreate(world().handle(), made); });
  if (!options.prefix().empty()) PETSC_TRY(SNESSetOptionsPrefix(snes, options.prefix().c_str()));
  PETSC_TRY(SNESSetFunction(snes, residual, evaluate, &problem));
  PETSC_TRY(SNESSetJacobian(snes, jacobian, problem.operators().preconditioning(), call_linearise, &linearise));
  PETSC_TRY(SNESSetFromOptions(snes));
  return snes;
}

}  // namespace

class NonlinearSolver::State {
 public:
  State(const Form& residual, const Form& jacobian, const Function& unknown, const SolverOptions& given)
      : given_(given),
        options_(newton_options(given)),
        problem_(residual, unknown,
                 SystemMatrix(jacobian, given.bcs.dirichlet(), Reduction::of(unknown.space(), given.bcs),
                              matrix_type(options_), options_, "the Jacobian", unknown),
                 options_, given) {}

  SolveReport solve() {
    const Function& unknown = problem_.unknown();
    require_finite(unknown.space(), unknown.dat(), "the initial guess");
    problem_.constraints().evaluate();
    if (problem_.operators().read_modes()) objects_.reset();
    const Function guess = unknown.copy();
    const int earlier_assemblies = problem_.assemblies();
    SolveReport report;
    const auto start_afresh = [&] {
      objects_.reset();
      unknown.assign(guess);
    };
    const auto attempt = [&] {
      try {
        report = iterate(true);
      } catch (const Error&) {
        if (!objects_ || !objects_->control.took_bold_step()) throw;
        start_afresh();
        report = iterate(false);
      }
      return report.linear_iterations > 0;
    };
    try {
      run_solve(options_, attempt, start_afresh);
    } catch (...) {
      start_afresh();
      throw;
    }
    report.matrices_assembled = problem_.assemblies() - earlier_assemblies;
    return report;
  }

 private:
  struct Objects {
    Objects(NonlinearProblem& problem, Linearise& linearise, const SquareMatrix& jacobian, Options& options,
            const SolverOptions& given)
        : x([&](Vec* vec) { return MatCreateVecs(jacobian.mat(), vec, nullptr); }),
          residual(vec_like(x)),
          snes(snes_for(problem, linearise, jacobian.mat(), residual, options)),
          krylov(ksp_of(snes), problem.operators(), options, given),
          control(snes, problem, control_settings(snes, options, given)) {}
    Handle<Vec> x, residual;
    Handle<SNES> snes;
    Krylov krylov;
    NewtonControl control;
  };

  void build_objects() { objects_.emplace(problem_, linearise_, problem_.jacobian().matrix(), options_, given_); }

  void linearise(Vec x, Mat applied) {
    problem_.move_to(x);
    problem_.linearise();
    if (applied != problem_.jacobian().matrix().mat()) {
      // Under -snes_mf_operator, this moves the finite differences to x.
      PETSC_TRY(MatAssemblyBegin(applied, MAT_FINAL_ASSEMBLY));
      PETSC_TRY(MatAssemblyEnd(applied, MAT_FINAL_ASSEMBLY));
    }
    objects_->krylov.prepare();
  }

  SolveReport iterate(bool boldly) {
    if (!objects_) build_objects();
    const int extension_iterations = extend_conditions();
    const auto& [x, residual, snes, krylov, control] = *objects_;
    objects_->control.allow_bold_steps(boldly);
    problem_.constraints().impose(problem_.unknown().dat());
    copy(problem_.unknown().dat(), x);
    problem_.operators().null_space().normalise_solution(x);
    problem_.evaluate(x, residual);
    problem_.require_finite_residual("the residual of the initial guess");

    run_snes();
    PetscInt linear_iterations = 0;
    PETSC_TRY(SNESGetLinearSolveIterations(snes, &linear_iterations));
    problem_.evaluate(x, residual);
    problem_.require_finite_residual("the residual of the last Newton iterate");
    problem_.require_balance(x);
    return {.newton_iterations = iterations(),
            .linear_iterations = static_cast<int>(linear_iterations) + extension_iterations,
            .initial_residual = control.initial_residual(),
            .residual = norm(residual)};
  }

  // Moving only the constrained unknowns would fold or tear the cells beside them, so the Jacobian spreads their move
  // over the free ones first. Where it cannot, as when it is singular at the guess, Newton's method starts without.
  int extend_conditions() {
    if (given_.bcs.empty()) return 0;
    const op2::Dat<double>& unknowns = problem_.unknown().dat();
    const Vector load(problem_.unknown().space());
    if (const auto start = unknowns.read();
        !problem_.constraints().lift(problem_.jacobian().form(), load, std::span<const double>(start))) {
      return 0;
    }
    problem_.constraints().reduce(load.dat());
    const auto& [x, residual, snes, krylov, control] = *objects_;
    const Handle<Vec> extended = vec_like(x);
    copy(load.dat(), residual);
    problem_.operators().null_space().balance(residual);
    try {
      problem_.linearise();
      objects_->krylov.prepare();
      PETSC_TRY(KSPSolve(ksp_of(snes), residual, extended));
    } catch (const OutOfWorkspace&) {
      throw;
    } catch (const Error&) {
      build_objects();
      return 0;
    }
    copy(unknowns, x);
    PETSC_TRY(VecAXPY(extended, 1, x));
    problem_.evaluate(extended, residual);
    if (krylov.reason() < 0 || !is_finite(residual)) problem_.move_to(x);
    return krylov.iterations();
  }

  int iterations() const {
    PetscInt count = 0;
    PETSC_TRY(SNESGetIterationNumber(objects_->snes, &count));
    return static_cast<int>(count);
  }

  void run_snes() {
    try {
      PETSC_TRY(SNESSolve(objects_->snes, nullptr, objects_->x));
      if (!has_converged()) problem_.require_finite_residual("the residual");
    } catch (const OutOfWorkspace&) {
      throw;
    } catch (const Error& error) {
      // What was in order at the guess has been spoilt by the iteration.
      if (iterations() == 0) throw;
      fail_to_converge("Newton's method did not converge: after {} iterations, {}", iterations(), error.what());
    }
    if (has_converged()) return;
    if (reason() == SNES_DIVERGED_LINEAR_SOLVE) {
      fail_to_converge("in Newton step {}, {}", iterations() + 1, objects_->krylov.describe_divergence());
    }
    fail_to_converge(
        "Newton's method did not converge: {} after {} iterations, with a residual of {:.3g} that was {:.3g} at first",
        SNESConvergedReasons[reason()], iterations(), norm(objects_->residual), objects_->control.initial_residual());
  }

  SNESConvergedReason reason() const {
    SNESConvergedReason reason = SNES_CONVERGED_ITERATING;
    PETSC_TRY(SNESGetConvergedReason(objects_->snes, &reason));
    return reason;
  }

  bool has_converged() {
    // PETSc's line searches give up where only rounding errors are left to reduce.
    const bool search_failed = reason() == SNES_DIVERGED_LINE_SEARCH || reason() == SNES_DIVERGED_LOCAL_MIN;
    return reason() > 0 || (search_failed && objects_->control.is_solved());
  }

  SolverOptions given_;
  Options options_;
  NonlinearProblem problem_;
  Linearise linearise_ = [this](Vec x, Mat applied) { linearise(x, applied); };
  std::optional<Objects> objects_;
};

NonlinearSolver::NonlinearSolver(const Form& residual, const Function& unknown, const SolverOptions& options) {
  if (unknown.space().is_part()) fail("'{}' is a view, but Newton's method needs a whole function", unknown.name());
  require_form_on(unknown.space(), residual, 1, "the residual");
  const Form jacobian = options.jacobian ? *options.jacobian : derivative(residual, unknown);
  require_form_on(unknown.space(), jacobian, 2, "the Jacobian");
  state_ = std::make_shared<State>(residual, jacobian, unknown, options);
}

SolveReport NonlinearSolver::solve() { return state_->solve(); }

SolveReport solve(const ResidualEquation& equation, const Function& unknown, const SolverOptions& options) {
  return NonlinearSolver(equation, unknown, options).solve();
}

}  // namespace weft
