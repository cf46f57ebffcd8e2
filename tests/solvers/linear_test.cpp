#include <gtest/gtest.h>

#include <petscsys.h>

#include <algorithm>

#include "problems.hpp"
#include "support/errors.hpp"
#include "support/meshes.hpp"

namespace weft::test {
namespace {

// Puts options on the command line until the end of the scope.
class ScopedCommandLine {
 public:
  ScopedCommandLine(std::string key, const std::string& value) : key_(std::move(key)) {
    EXPECT_EQ(PetscOptionsSetValue(nullptr, key_.c_str(), value.c_str()), 0);
  }
  ScopedCommandLine(const ScopedCommandLine&) = delete;
  ScopedCommandLine& operator=(const ScopedCommandLine&) = delete;
  ~ScopedCommandLine() { EXPECT_EQ(PetscOptionsClearValue(nullptr, key_.c_str()), 0); }

 private:
  std::string key_;
};

TEST(ParallelLinearSolve, IsRightWithAnyMethodThatIsNamed) {
  const Poisson problem;
  for (const char* options :
       {"", "-pc_type lu", "-pc_type cholesky", "-ksp_type preonly", "-pc_type redundant -ksp_type preonly"}) {
    problem.uh.assign(0);
    EXPECT_EQ(problem.solve(options).linear_iterations, 1) << options;
    EXPECT_LT(problem.error(), 1e-12) << options;
  }
  for (const char* options :
       {"-pc_type hypre", "-pc_type gamg", "-ksp_type cg", "-pc_type asm -sub_pc_type lu -pc_asm_local_blocks 2",
        "-pc_type jacobi -mat_type baij", "-KSP_TYPE  bcgs\n-pc_type sor -ksp_diagonal_scale"}) {
    problem.uh.assign(0);
    const SolveReport report = problem.solve(options);
    EXPECT_GT(report.linear_iterations, 1) << options;
    EXPECT_LT(report.residual, 1e-8 * report.initial_residual) << options;
    EXPECT_LT(problem.error(), 1e-8) << options;
  }
}

TEST(ParallelLinearSolve, WorksWithFewerCellsThanRanks) {
  const Poisson problem{.mesh = unit_square(1, 1)};
  for (const char* options : {"", "-pc_type hypre", "-mat_type baij"}) {
    problem.uh.assign(0);
    problem.solve(options);
    EXPECT_NEAR(assemble_scalar(problem.uh * dx), 2, 1e-10) << options;
  }
}

TEST(ParallelLinearSolve, DoesNotDependOnUnits) {
  const Channel channel;
  LinearSolver solver(channel.equation, channel.w, {.bcs = {channel.bc}});
  for (int exponent = -15; exponent <= 21; exponent += 2) {
    channel.viscosity.assign(std::pow(10, exponent));
    solver.solve();
    EXPECT_LT(channel.error(), 1e-11) << exponent;
  }
  // Beyond this the factors may be useless, and then must not be trusted.
  for (const double viscosity : {1e-17, 1e-19, 1e-25}) {
    channel.viscosity.assign(viscosity);
    try {
      solver.solve();
      EXPECT_LT(channel.error(), 1e-6) << viscosity;
    } catch (const Error& error) {
      EXPECT_NE(std::string(error.what()).find("singular"), std::string::npos);
    }
  }
  const Poisson problem;
  for (const double unit : {1e-70, 1e30}) {
    const Constant scale(unit);
    problem.uh.assign(0);
    solve(scale * problem.a == scale * problem.L, problem.uh, {.bcs = {problem.bc}, .options = "-pc_type jacobi"});
    EXPECT_LT(problem.error(), 1e-8) << unit;
  }
}

TEST(ParallelLinearSolve, AcceptsAFieldThatIsZero) {
  for (const int size : {1, 2, 7}) {
    const Channel channel{.mesh = unit_square(size, size)};
    const Form gravity = TestFunction(channel.W)[0] * dx;
    const DirichletBC walls(channel.W.sub(0), as_vector({0, 0}), {1, 3, 4});
    solve(channel.equation.bilinear == gravity, channel.w, {.bcs = {walls}});
    EXPECT_LT(distance(channel.w, as_vector({0, 0, channel.x[0] - 1})), 1e-13) << size;
  }
}

TEST(ParallelLinearSolve, GoesFromAGuessToASolutionOfZero) {
  const FunctionSpace V(unit_square(8, 8), Lagrange(1));
  const Function u = Function(V).randomise(1);
  const TestFunction v(V);
  solve(TrialFunction(V) * v * dx == Constant(0.0) * v * dx, u,
        {.options = "-pc_type hypre -ksp_initial_guess_nonzero"});
  EXPECT_EQ(assemble_scalar(u * u * dx), 0);
}

TEST(ParallelLinearSolve, GivesMumpsMoreWorkspaceWhenItRunsOut) {
  const Channel channel{.mesh = unit_square(24, 24)};
  channel.viscosity.assign(1e-9);
  solve(channel.equation, channel.w, {.bcs = {channel.bc}, .options = "-mat_mumps_icntl_14 1 -mat_mumps_cntl_1 0.5"});
  EXPECT_LT(channel.error(), 1e-10);
}

TEST(ParallelLinearSolve, RefusesSingularSystems) {
  for (const int size : {1, 5, 40}) {
    const Poisson problem{.mesh = unit_square(size, size)};
    EXPECT_ERROR(solve(problem.a == problem.L, problem.uh), "singular", "Dirichlet");
    EXPECT_ERROR(solve(problem.a == (problem.x[0] - 0.5) * problem.v * dx, problem.uh), "singular");
    EXPECT_ERROR(solve(problem.a == problem.L, problem.uh, {.options = "-pc_type hypre -ksp_max_it 99"}),
                 "not converge");
    EXPECT_EQ(distance(problem.uh, 0), 0);
  }
  const Channel channel;
  const DirichletBC outlet(channel.W.sub(0), channel.velocity, 2);
  for (int exponent = -20; exponent <= 20; exponent += 2) {
    channel.viscosity.assign(std::pow(10, exponent));
    EXPECT_ERROR(solve(channel.equation, channel.w, {.bcs = {channel.bc, outlet}}), "singular", "pressure") << exponent;
  }

  // Rollers on these sides let a body turn about their corner.
  const FunctionSpace V(channel.mesh, Lagrange(1, {2}));
  const TestFunction v(V);
  const LinearEquation elasticity = inner(sym(grad(TrialFunction(V))), grad(v)) * dx == v[0] * dx;
  const std::vector rollers{DirichletBC(V.sub(0), 0, "bottom"), DirichletBC(V.sub(1), 0, "left")};
  EXPECT_ERROR(solve(elasticity, Function(V), {.bcs = rollers}), "singular");
}

TEST(ParallelLinearSolve, AcceptsIllConditionedSystems) {
  const Poisson problem;
  const Constant weak(1e-8);
  solve(problem.a + weak * problem.u * problem.v * dx == weak * problem.v * dx, problem.uh);
  EXPECT_LT(distance(problem.uh, 1), 1e-4);
  const Constant penalty(1e30);
  solve(problem.a + penalty * problem.u * problem.v * ds == problem.L + penalty * problem.exact * problem.v * ds,
        problem.uh);
  EXPECT_LT(problem.error(), 1e-12);
}

TEST(ParallelLinearSolve, ReportsFailureAndKeepsTheUnknown) {
  const Poisson problem;
  problem.uh.assign(7);
  EXPECT_ERROR(problem.solve("-pc_type none -ksp_max_it 3"), "DIVERGED_ITS", "after 3 iterations");
  EXPECT_ERROR(problem.solve("-ksp_type preonly -pc_type hypre"), "did not converge", "not exact");
  EXPECT_ERROR(problem.solve("-ksp_type richardson -pc_type sor -ksp_max_it 2"), "did not converge");
  EXPECT_ERROR(problem.solve("-ksp_type cgg"), "PETSc", "cgg");
  EXPECT_ERROR(problem.solve("-ksp_rtoll 1e-3"), "-ksp_rtoll");
  EXPECT_TRUE(std::ranges::all_of(problem.uh.dat().read(), [](double value) { return value == 7; }));

  EXPECT_ERROR(solve(problem.a == problem.L, Function(FunctionSpace(problem.mesh, Lagrange(1)))), "same space");
}

TEST(ParallelLinearSolve, NamesTheCellOfANaN) {
  const Poisson problem{.mesh = unit_square(4, 4)};
  const SpatialCoordinate& x = problem.x;
  // The cells of the square at column 1 and row 2 are 18 and 19.
  const Condition in_square = x[0] > 0.25 && x[0] < 0.5 && x[1] > 0.5 && x[1] < 0.75;
  const Expr bad = sqrt(conditional(in_square && x[1] < x[0] + 0.25, -1, 1));
  const SolverOptions options{.bcs = {problem.bc}};
  EXPECT_ERROR(solve(problem.a == bad * problem.v * dx, problem.uh, options), "right-hand side is not finite",
               "cell 18", "(0.4167, 0.5833)");
  EXPECT_ERROR(solve(bad * problem.u * problem.v * dx == problem.L, problem.uh, options), "matrix is not finite",
               "cell 18");
  EXPECT_ERROR(solve(problem.a == problem.L, problem.uh, {.bcs = {DirichletBC(problem.V, ln(x[0]), 1)}}),
               "Dirichlet condition is not finite");
}

TEST(ParallelLinearSolver, KeepsItsMatrixUntilTheFormChanges) {
  const Poisson problem;
  const Constant diffusion(1.0), level(1.0);
  const DirichletBC bc(problem.V, level * problem.exact, {1, 2, 3, 4});
  LinearSolver solver(diffusion * problem.a == level * diffusion * problem.L, problem.uh, {.bcs = {bc}});
  EXPECT_EQ(solver.solve().matrices_assembled, 1);
  level.assign(3);
  EXPECT_EQ(solver.solve().matrices_assembled, 0);
  EXPECT_LT(distance(problem.uh, 3 * problem.exact), 1e-12);
  diffusion.assign(0);
  EXPECT_ERROR(solver.solve(), "singular");
  diffusion.assign(5);
  EXPECT_EQ(solver.solve().matrices_assembled, 1);
  EXPECT_LT(distance(problem.uh, 3 * problem.exact), 1e-12);
}

TEST(ParallelLinearSolver, ReadsTheOldValuesOfItsOwnUnknown) {
  const Poisson problem;
  const Function& uh = problem.uh;
  uh.assign(2);
  const DirichletBC bc(problem.V, uh * uh, {1, 2});
  LinearSolver squaring(uh * problem.u * problem.v * dx, pow(uh, 3) * problem.v * dx, uh, {.bcs = {bc}});
  for (const double expected : {4, 16, 256}) {
    squaring.solve();
    EXPECT_LT(distance(uh, expected), 1e-12 * expected);
  }
}

TEST(ParallelLinearSolver, SolvesForAView) {
  const Poisson problem;
  const Function w = Function(FunctionSpace(problem.mesh, Lagrange(1) * Lagrange(2))).assign(as_vector({5, 0}));
  solve(problem.a == problem.L, w.sub(1), {.bcs = {problem.bc}});
  EXPECT_LT(distance(w, as_vector({5, problem.exact})), 1e-12);
}

TEST(ParallelSolverOptions, MisspellingsAreRefused) {
  const Poisson problem;
  EXPECT_ERROR(problem.solve("-ksp_rtoll 1e-3"), "-ksp_rtoll", "did you mean -ksp_rtol?");
  EXPECT_ERROR(problem.solve("-cp_type hypre"), "did you mean -pc_type?");
  EXPECT_ERROR(problem.solve("-ksp_type=cg"), "did you mean -ksp_type?");
  EXPECT_ERROR(problem.solve("-ksp_moniter"), "did you mean -ksp_monitor?");
  EXPECT_ERROR(problem.solve("-pc_type hypre -pc_hypre_boomeramg_strong_treshold 0.5"), "strong_threshold?");
  EXPECT_ERROR(problem.solve("-pc_type none -ksp_max_it 2 -ksp_typ cg"), "did you mean -ksp_type?");
  EXPECT_ERROR(problem.solve("ksp_type cg"), "'ksp_type'", "dash");
  EXPECT_ERROR(problem.solve("-mat_type dense"), "aij, baij, nest, elements, matfree, recomputed or points");
  const ScopedCommandLine misspelt("-pc_tpye", "lu");
  EXPECT_ERROR(problem.solve(""), "-pc_tpye on the command line");
}

TEST(ParallelSolverOptions, ValidOnesMayGoUnused) {
  const Poisson problem;
  const ScopedCommandLine others("-ts_rtol", "1"), prefixed("-u_ksp_type", "cg");
  testing::internal::CaptureStderr();
  problem.solve("-pc_type lu -sub_pc_type icc");
  const std::string warnings = testing::internal::GetCapturedStderr();
  EXPECT_EQ(warnings, world().rank() == 0 ? "weft: warning: the solver did not use its option -sub_pc_type\n" : "");
  EXPECT_LT(problem.error(), 1e-12);
}

TEST(ParallelSolverOptions, TheCommandLineWinsAndNothingLeaks) {
  const Poisson problem;
  const auto solver = [&](const std::string& options, const std::string& prefix = "") {
    return LinearSolver(problem.a == problem.L, problem.uh,
                        {.bcs = {problem.bc}, .options = options, .prefix = prefix});
  };
  LinearSolver slow = solver("-pc_type jacobi", "same"), fast = solver("-pc_type hypre", "same");
  EXPECT_GT(slow.solve().linear_iterations, 2 * fast.solve().linear_iterations);
  EXPECT_EQ(solver("").solve().linear_iterations, 1);
  PetscBool leaked = PETSC_TRUE;
  ASSERT_EQ(PetscOptionsHasName(nullptr, nullptr, "-pc_type", &leaked), 0);
  EXPECT_FALSE(leaked);

  const ScopedCommandLine all("-pc_type", "lu"), one("-heat_pc_type", "jacobi");
  EXPECT_EQ(solver("-pc_type jacobi").solve().linear_iterations, 1);
  EXPECT_GT(solver("-pc_type hypre", "flow").solve().linear_iterations, 1);
  EXPECT_GT(solver("", "heat").solve().linear_iterations, 20);
}

// Solves with the block of a form, and counts its set-ups.
struct ExactBlock final : Preconditioner {
  ExactBlock(const Form& form, const std::vector<DirichletBC>& bcs) : inverse(assemble_matrix(form, bcs), "") {}
  void set_up(const Matrix&) override { ++set_ups; }
  void apply(const Vector& residual, const Function& correction) override {
    if (broken) throw std::out_of_range("from the program");
    inverse.apply(residual, correction);
  }
  ApproximateInverse inverse;
  int set_ups = 0;
  bool broken = false;
};

TEST(ParallelPreconditioner, ServesAWholeSystem) {
  const Poisson problem;
  const Constant scale(2.0);
  const auto own = std::make_shared<ExactBlock>(problem.a, std::vector{problem.bc});
  LinearSolver solver(scale * problem.a == scale * problem.L, problem.uh, {.bcs = {problem.bc}, .preconditioner = own});
  EXPECT_EQ(solver.solve().linear_iterations, 1);
  solver.solve();
  EXPECT_EQ(own->set_ups, 1);
  scale.assign(3);
  solver.solve();
  EXPECT_EQ(own->set_ups, 2);

  own->broken = true;
  EXPECT_THROW(solver.solve(), std::out_of_range);
  own->broken = false;
  problem.uh.assign(0);
  solver.solve();
  EXPECT_LT(problem.error(), 1e-12);
}

TEST(ParallelPreconditioner, ServesEachFieldInItsOwnNumbering) {
  const Mesh mesh = unit_square(5, 4);
  const FunctionSpace W(mesh, Lagrange(1) * Lagrange(3, {2}));
  const auto mass = [](const FunctionSpace& V) { return inner(TrialFunction(V), TestFunction(V)) * dx; };
  const SpatialCoordinate x(mesh);
  const Expr exact = as_vector({x[0], x[1] * x[1], 1});
  const Function w(W);
  SolverOptions options;
  for (const int i : {0, 1})
    options.split_preconditioners[i] = std::make_shared<ExactBlock>(mass(W.sub(i)), options.bcs);
  EXPECT_EQ(solve(mass(W) == dot(exact, TestFunction(W)) * dx, w, options).linear_iterations, 1);
  EXPECT_LT(distance(w, exact), 1e-12);
}

TEST(ParallelFieldSplit, SolvesStokesInIterationsThatDoNotGrow) {
  for (const int size : {6, 18}) {
    const Channel channel{.mesh = unit_square(size, size)};
    const FunctionSpace Q = channel.W.sub(1);
    const auto schur = std::make_shared<ApproximateInverse>(assemble_matrix(-TrialFunction(Q) * TestFunction(Q) * dx),
                                                            "-pc_type jacobi -ksp_type gmres");
    const SolveReport report = solve(channel.equation, channel.w,
                                     {.bcs = {channel.bc},
                                      .options = "-pc_fieldsplit_type schur -pc_fieldsplit_schur_fact_type upper "
                                                 "-fieldsplit_0_ksp_type preonly -fieldsplit_0_pc_type hypre",
                                      .split_preconditioners = {{1, schur}}});
    EXPECT_LT(report.linear_iterations, 60);
    EXPECT_LT(channel.error(), 1e-7);
  }
}

TEST(ParallelFieldSplit, SplitsComponentsOrGroupsOfThem) {
  const Mesh mesh = unit_square(5, 4);
  const FunctionSpace V(mesh, Lagrange(1, {3}));
  const TrialFunction u(V);
  const TestFunction v(V);
  const Function uh(V);
  const Expr exact = as_vector({1, 2, 3});
  const Form a = (dot(u, v) + 0.5 * u[0] * v[2] + 0.25 * u[2] * v[0]) * dx;
  const auto iterations = [&](const std::string& options) {
    const std::string split = "-pc_type fieldsplit -pc_fieldsplit_type additive -fieldsplit_pc_type lu ";
    return solve(a == action(a, exact), uh, {.options = split + options}).linear_iterations;
  };
  EXPECT_EQ(iterations(""), 3);
  EXPECT_EQ(iterations("-pc_fieldsplit_0_fields 2,0 -pc_fieldsplit_1_fields 1"), 1);
  EXPECT_LT(distance(uh, exact), 1e-12);
  EXPECT_ERROR(iterations("-pc_fieldsplit_0_fields 0,1"), "each of the 3 fields once");
  EXPECT_ERROR(iterations("-pc_fieldsplit_0_fields 0,3"), "'3'", "0 to 2");
  EXPECT_ERROR(iterations("-fieldsplit_1_pc_typ jacobi"), "did you mean -fieldsplit_1_pc_type?");
  EXPECT_ERROR(iterations("-feildsplit_1_pc_type jacobi"), "did you mean -fieldsplit_1_pc_type?");
  EXPECT_ERROR(Poisson().solve("-pc_type fieldsplit"), "mixed or vector space");
}

Mesh shuffled_mesh(int dimension, int size) {
  return shuffled(dimension == 2 ? unit_square(size, size) : unit_cube(size, size, size));
}

double helmholtz_error(const Mesh& mesh, int degree) {
  const FunctionSpace V(mesh, Lagrange(degree));
  const TrialFunction u(V);
  const TestFunction v(V);
  const SpatialCoordinate x(mesh);
  const Expr exact = sin(x[0] + 2 * x[1]) * exp(x[mesh.dimension() - 1] / 2);
  const Function uh(V);
  solve((dot(grad(u), grad(v)) + u * v) * dx == (dot(grad(exact), grad(v)) + exact * v) * dx.degree(2 * degree + 2),
        uh);
  return std::sqrt(assemble_scalar(pow(uh - exact, 2) * dx.degree(2 * degree + 4)));
}

TEST(ParallelConvergence, HasTheOptimalOrderOnShuffledMeshes) {
  for (const int dimension : {2, 3}) {
    for (const int degree : {1, 2, 3, 4}) {
      const int size = (dimension == 2 ? 16 : 8) / degree;
      const double ratio = helmholtz_error(shuffled_mesh(dimension, size), degree) /
                           helmholtz_error(shuffled_mesh(dimension, 2 * size), degree);
      EXPECT_NEAR(std::log2(ratio), degree + 1, 0.2) << dimension << "D, degree " << degree;
    }
  }
}

}  // namespace
}  // namespace weft::test
