// Null spaces, preconditioners from other forms, and nested splits.
#include <gtest/gtest.h>

#include "problems.hpp"
#include "support/errors.hpp"

namespace weft::test {
namespace {

// The Poisson problem with fluxes in place of its condition.
struct Neumann : Poisson {
  Form load = L + dot(grad(exact), FacetNormal(mesh)) * v * ds;
  double error() const { return distance(uh, exact - 2); }
};

// The channel with its velocity prescribed all round.
struct ClosedChannel : Channel {
  SolverOptions with(const std::string& options) const {
    return {.bcs = {DirichletBC(W.sub(0), velocity, "on_boundary")},
            .options = options,
            .nullspace = constant_modes(W.sub(1))};
  }
  double error() const { return distance(w.sub(0), velocity) + distance(w.sub(1) / viscosity, pressure - 1); }
};

Form elastic_form(const FunctionSpace& V) {
  const TrialFunction u(V);
  const TestFunction v(V);
  return (2 * inner(sym(grad(u)), sym(grad(v))) + div(u) * div(v)) * dx;
}

TEST(ParallelNullSpace, GivesTheSolutionOfZeroMeanWithAnyMethod) {
  for (const Mesh& mesh : {unit_square(6, 5), unit_square(1, 1)}) {
    const Neumann problem{{.mesh = mesh}};
    for (const char* options : {"", "-pc_type cholesky", "-mat_type baij", "-ksp_type gmres -pc_type lu",
                                "-ksp_type cg -pc_type jacobi", "-ksp_type cg -pc_type hypre", "-pc_type gamg"}) {
      problem.uh.assign(7);
      solve(problem.a == problem.load, problem.uh, {.options = options, .nullspace = constant_modes(problem.V)});
      EXPECT_LT(problem.error(), 1e-8) << options;
    }
    problem.uh.assign(7);
    solve(assemble_matrix(problem.a), problem.uh, assemble_vector(problem.load),
          {.nullspace = constant_modes(problem.V)});
    EXPECT_LT(problem.error(), 1e-12);
    problem.uh.assign(7);
    ApproximateInverse(assemble_matrix(problem.a), {.nullspace = constant_modes(problem.V)})
        .apply(assemble_vector(problem.load), problem.uh);
    EXPECT_LT(problem.error(), 1e-12);
  }
}

TEST(ParallelNullSpace, HoldsThePressureInAnyUnits) {
  const ClosedChannel channel;
  LinearSolver solver(channel.equation, channel.w, channel.with(""));
  for (const double viscosity : {1e-12, 1e-3, 1e9, 1e18, 1.0}) {
    channel.viscosity.assign(viscosity);
    solver.solve();
    EXPECT_LT(channel.error(), 1e-11) << viscosity;
  }
  channel.w.assign(0);
  solve(channel.equation, channel.w,
        channel.with("-pc_type fieldsplit -pc_fieldsplit_type schur -fieldsplit_0_pc_type hypre "
                     "-fieldsplit_0_ksp_rtol 1e-10 -fieldsplit_1_pc_type none"));
  EXPECT_LT(channel.error(), 1e-7);
}

TEST(ParallelNullSpace, ServesNewtonsMethod) {
  const Neumann problem;
  const auto flux = [](const Expr& w) { return (1 + dot(grad(w), grad(w))) * grad(w); };
  const Constant source(0.0);
  const Form F = (dot(flux(problem.uh) - flux(problem.exact), grad(problem.v)) - source * problem.v) * dx;
  for (const char* options : {"", "-pc_type hypre", "-snes_lag_preconditioner 3 -snes_lag_preconditioner_persists"}) {
    NonlinearSolver solver(F, problem.uh, {.options = options, .nullspace = constant_modes(problem.V)});
    problem.uh.assign(3);
    source.assign(0);
    EXPECT_GT(solver.solve().newton_iterations, 3);
    EXPECT_LE(solver.solve().newton_iterations, 2);
    source.assign(0.01);
    EXPECT_ERROR(solver.solve(), "no solution", "out of balance");
    EXPECT_LT(problem.error(), 1e-9) << options;
  }

  const ClosedChannel channel;
  solve(action(channel.equation.bilinear, channel.w) == 0, channel.w, channel.with(""));
  EXPECT_LT(channel.error(), 1e-11);
}

TEST(ParallelNullSpace, RefusesALoadThatIsOutOfBalanceUnlessAskedToRemoveThat) {
  const Neumann problem;
  const Constant excess(1e-3);
  const LinearEquation equation = problem.a == problem.load + excess * problem.v * dx;
  for (const char* text : {"", "-ksp_type cg -pc_type jacobi"}) {
    SolverOptions options{.options = text, .nullspace = constant_modes(problem.V)};
    EXPECT_ERROR(solve(equation, problem.uh, options), "no solution", "mode 0", ".remove_imbalance");
    EXPECT_ERROR(solve(problem.a == problem.L, problem.uh, options), "no solution");
    options.remove_imbalance = true;
    problem.uh.assign(0);
    solve(equation, problem.uh, options);
    EXPECT_LT(problem.error(), 1e-8);
  }

  const ClosedChannel channel;
  SolverOptions leaking = channel.with("");
  leaking.bcs.emplace_back(channel.W.sub(0), 1.01 * channel.velocity, 2);
  EXPECT_ERROR(solve(channel.equation, channel.w, leaking), "out of balance");
}

TEST(ParallelNullSpace, RefusesWrongModes) {
  const Neumann problem;
  const auto attempt = [&](const SolverOptions& options) { solve(problem.a == problem.load, problem.uh, options); };
  const Function one = constant_modes(problem.V)[0], other = Function(problem.V).interpolate(problem.exact);
  for (const char* options : {"", "-pc_type hypre"}) {
    EXPECT_ERROR(attempt({.options = options, .nullspace = {one, other}}), "mode 1", "not in the null space");
    EXPECT_ERROR(attempt({.bcs = {problem.bc}, .options = options, .nullspace = {one}}), "not in the null space");
  }
  EXPECT_ERROR(attempt({.nullspace = {one, one}}), "mode 1", "combination");
  EXPECT_ERROR(attempt({.nullspace = {Function(problem.V)}}), "mode 0", "zero");
  EXPECT_ERROR(attempt({.nullspace = {Function(FunctionSpace(problem.mesh, Lagrange(1)))}}), "same space");
  EXPECT_ERROR(attempt({.transpose_nullspace = {one}}), "0 modes", "as many");
  EXPECT_ERROR(rigid_body_modes(problem.V), "2 components");

  // The matrix keeps nothing of an earlier solver's null space, and a solver notices new modes.
  const Matrix A = assemble_matrix(problem.a);
  MatrixSolver solver(A, {.nullspace = {one}});
  solver.solve(problem.uh, assemble_vector(problem.load));
  EXPECT_ERROR(solve(A, problem.uh, assemble_vector(problem.load)), "singular", ".nullspace");
  one.assign(other);
  EXPECT_ERROR(solver.solve(problem.uh, assemble_vector(problem.load)), "not in the null space");
}

TEST(ParallelNullSpace, MayDifferFromThatOfTheTranspose) {
  // This is the Laplacian tested with v / weight, so the weight is the transpose's mode.
  const Neumann problem;
  const Expr weight = 1 + problem.x[0];
  const Form a = dot(grad(problem.u), grad(problem.v / weight)) * dx;
  const LinearEquation equation = a == action(a, problem.exact);
  SolverOptions options{.nullspace = constant_modes(problem.V)};
  EXPECT_ERROR(solve(equation, problem.uh, options), "transpose", ".transpose_nullspace");
  options.transpose_nullspace = {Function(problem.V).interpolate(weight)};
  solve(equation, problem.uh, options);
  EXPECT_LT(problem.error(), 1e-12);
}

TEST(ParallelRigidBodyModes, AreTheNullSpaceOfAFreeBodyAndHelpMultigrid) {
  const Mesh mesh = box(30, 3, 3, {100, 0, 0}, {110, 1, 1});
  const FunctionSpace V(mesh, Lagrange(1, {3}));
  const Form a = elastic_form(V);
  const Function stretch = Function(V).interpolate(SpatialCoordinate(mesh) - Constant({105, 0.5, 0.5})), u(V);
  const LinearEquation equation = a == action(a, stretch);
  solve(equation, u, {.nullspace = rigid_body_modes(V)});
  EXPECT_LT(distance(u, stretch), 1e-9);
  EXPECT_ERROR(solve(equation, u, {.nullspace = constant_modes(V)}), "singular");

  SolverOptions clamped{.bcs = {DirichletBC(V, stretch, "left")}, .options = "-ksp_type cg -pc_type gamg"};
  const int without = solve(equation, u, clamped).linear_iterations;
  clamped.near_nullspace = rigid_body_modes(V);
  EXPECT_LT(solve(equation, u, clamped).linear_iterations, 0.7 * without);
  EXPECT_LT(distance(u, stretch), 1e-6);
}

TEST(ParallelPreconditionerForm, IsKeptWhileTheMatrixChanges) {
  const Poisson problem;
  const Constant reaction(1.0);
  const Form a = problem.a + reaction * problem.u * problem.v * dx;
  const Form L = problem.L + reaction * problem.exact * problem.v * dx;
  const SolverOptions separate{.bcs = {problem.bc}, .preconditioner_form = problem.a};
  LinearSolver solver(a == L, problem.uh, separate);
  LinearSolver lagging(a == L, problem.uh, {.bcs = {problem.bc}, .options = "-ksp_reuse_preconditioner"});
  NonlinearSolver newton(action(a, problem.uh) - L, problem.uh, separate);
  for (int step = 0; step < 3; ++step) {
    reaction.assign(1 + step);
    const auto check = [&](auto& method, int assemblies, bool is_exact) {
      problem.uh.assign(0);
      const SolveReport report = method.solve();
      EXPECT_EQ(report.matrices_assembled, assemblies);
      EXPECT_EQ(report.linear_iterations == 1, is_exact);
      EXPECT_LT(problem.error(), 1e-8);
    };
    check(solver, step == 0 ? 2 : 1, false);
    check(newton, step == 0 ? 2 : 1, false);
    check(lagging, 1, step == 0);
  }
  EXPECT_ERROR(solve(a == L, problem.uh, {.preconditioner_form = L}), "the preconditioner's form");
  EXPECT_ERROR(solve(a == L, problem.uh, {.preconditioner_form = problem.a}), "preconditioner's matrix is singular");
}

TEST(ParallelNestedMatrix, SolvesLikeAWholeOneAndKeepsUnchangedBlocks) {
  const ClosedChannel channel;
  const Form mass = split<2>(TrialFunction(channel.W))[1] * split<2>(TestFunction(channel.W))[1] * dx;
  SolverOptions whole = channel.with(
      "-pc_type fieldsplit -pc_fieldsplit_type schur -fieldsplit_0_pc_type redundant -fieldsplit_1_ksp_type preonly "
      "-fieldsplit_1_pc_type jacobi -ksp_rtol 1e-12");
  whole.preconditioner_form = channel.equation.bilinear - mass;
  SolverOptions nested = whole;
  nested.options += " -mat_type nest";
  LinearSolver linear(channel.equation, channel.w, nested);
  NonlinearSolver newton(action(channel.equation.bilinear, channel.w), channel.w, nested);
  for (const auto& [viscosity, blocks] : {std::pair(1.0, 8), {3.0, 2}}) {
    channel.viscosity.assign(viscosity);
    const int iterations = solve(channel.equation, channel.w, whole).linear_iterations;
    channel.w.assign(0);
    const SolveReport report = linear.solve();
    EXPECT_NEAR(report.linear_iterations, iterations, 1);
    EXPECT_EQ(report.matrices_assembled, blocks);
    EXPECT_LT(channel.error(), 1e-8);
    channel.w.assign(0);
    EXPECT_EQ(newton.solve().matrices_assembled, blocks);
    EXPECT_LT(channel.error(), 1e-8);
  }
  EXPECT_ERROR(solve(channel.equation, channel.w, channel.with("-mat_type nest -pc_type lu")), "fieldsplit");
  EXPECT_ERROR(Poisson().solve("-mat_type nest"), "mixed space");
}

TEST(ParallelNestedMatrix, MayLackBlocks) {
  const FunctionSpace W(unit_square(3, 2), Lagrange(1) * Lagrange(1) * Lagrange(1));
  const auto [u, p, r] = split<3>(TrialFunction(W));
  const auto [v, q, s] = split<3>(TestFunction(W));
  const Form a = (u * v + (p + u) * q + r * s) * dx;
  const Function exact = Function(W).randomise(1), w(W);
  SolverOptions options{.bcs = {DirichletBC(W.sub(0), exact.sub(0), "left")}, .options = "-mat_type nest"};
  EXPECT_EQ(solve(a == action(a, exact), w, options).matrices_assembled, 4);
  EXPECT_LT(distance(w, exact), 1e-8);
  options.options += " -pc_fieldsplit_type multiplicative";
  EXPECT_ERROR(solve(a == action(a, exact), w, options), "additive", "not 'multiplicative'");
}

TEST(ParallelFieldSplit, HandsEachSplitItsModes) {
  const FunctionSpace W(rectangle(60, 4, {0, 0}, {15, 1}), Lagrange(1) * Lagrange(1, {2}));
  const auto [p, u] = split<2>(TrialFunction(W));
  const auto [q, v] = split<2>(TestFunction(W));
  const Form a = (inner(sym(grad(u)), grad(v)) + p * q) * dx;
  for (const std::string type : {"aij", "nest"}) {
    SolverOptions options{.bcs = {DirichletBC(W.sub(1), Constant({0, 0}), "left")},
                          .options =
                              "-pc_type fieldsplit -fieldsplit_1_pc_type gamg -ksp_gmres_restart 200 "
                              "-ksp_rtol 1e-6 -mat_type " +
                              type};
    const int without = solve(a == v[1] * dx, Function(W), options).linear_iterations;
    options.near_nullspace = rigid_body_modes(W.sub(1));
    EXPECT_LT(solve(a == v[1] * dx, Function(W), options).linear_iterations, 0.8 * without) << type;
  }
}

TEST(ParallelFieldSplit, Nests) {
  // The matrix is triangular, so one sweep is exact if the fields come in the order 0, 2, 1, and only then.
  const Mesh mesh = unit_square(4, 3);
  const FunctionSpace W(mesh, Lagrange(1, {2}) * Lagrange(2) * Lagrange(1));
  const auto [u, p, r] = split<3>(TrialFunction(W));
  const auto [v, q, s] = split<3>(TestFunction(W));
  const Form a = (dot(u, v) + u[1] * v[0] + (r + u[0]) * s + (p + r) * q) * dx;
  const Function exact = Function(W).randomise(1), w(W);
  const auto iterations = [&](const std::string& order) {
    std::string options =
        "-pc_type fieldsplit -pc_fieldsplit_0_fields 0,2 -pc_fieldsplit_1_fields 1 -fieldsplit_0_pc_type fieldsplit "
        "-fieldsplit_0_fieldsplit_0_pc_type fieldsplit ";
    for (const char* leaf : {"1", "0_fieldsplit_1", "0_fieldsplit_0_fieldsplit_0", "0_fieldsplit_0_fieldsplit_1"}) {
      options += "-fieldsplit_" + std::string(leaf) + "_pc_type redundant ";
    }
    w.assign(0);
    const int count = solve(a == action(a, exact), w, {.options = options + order}).linear_iterations;
    EXPECT_LT(distance(w, exact), 1e-9);
    return count;
  };
  EXPECT_GT(iterations(""), 1);
  EXPECT_EQ(iterations("-fieldsplit_0_fieldsplit_0_pc_fieldsplit_0_fields 1 "
                       "-fieldsplit_0_fieldsplit_0_pc_fieldsplit_1_fields 0"),
            1);
  EXPECT_EQ(iterations("-fieldsplit_0_pc_fieldsplit_type schur -fieldsplit_0_fieldsplit_1_ksp_type preonly"), 1);
  EXPECT_ERROR(iterations("-fieldsplit_0_pc_fieldsplit_0_fields 2"), "-fieldsplit_0_pc_fieldsplit_0_fields", "0 to 1");
}

}  // namespace
}  // namespace weft::test
