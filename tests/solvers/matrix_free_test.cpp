// Unassembled matrices and p-multigrid.
#include <weft/petsc.hpp>

#include <gtest/gtest.h>

#include <algorithm>

#include "problems.hpp"
#include "support/errors.hpp"
#include "support/meshes.hpp"

namespace weft::test {
namespace {

double largest_gap(const op2::Dat<double>& a, const op2::Dat<double>& b) {
  const auto first = a.read(), second = b.read();
  double gap = 0;
  for (std::size_t i = 0; i < first.size(); ++i) gap = std::max(gap, std::abs(first[i] - second[i]));
  return world().max(gap);
}

// A body in plane strain whose displacement is in its space.
struct StrainedPlate {
  static Expr stress(const Expr& w) { return 2 * sym(grad(w)) + div(w) * Identity(2); }

  Mesh mesh;
  FunctionSpace V{mesh, Lagrange(2, {2})};
  TestFunction v{V};
  SpatialCoordinate x{mesh};
  Expr exact = as_vector({x[0] * x[1], x[0] * x[0] - x[1]});
  Form a = inner(stress(TrialFunction(V)), grad(v)) * dx;
  Function uh{V};
  Form L = action(a, Function(V).interpolate(exact));
};

TEST(ParallelImplicitMatrix, AgreesWithTheAssembledOne) {
  for (const Mesh& mesh : {shuffled(unit_square(5, 4)), unit_square(1, 1)}) {
    const Poisson p{.mesh = mesh};
    const Function speed = Function(p.V).randomise(1), f = Function(p.V).randomise(2);
    const Form a = p.a + speed * p.u.dx(0) * p.v * dx;
    const std::vector<DirichletBC> conditions{DirichletBC(p.V, 1, {1, 3})};
    for (const Evaluation evaluation : {Evaluation::matrix_free, Evaluation::element_matrices}) {
      const ImplicitMatrix implicit(a, conditions, evaluation);
      const Vector found(p.V), expected(p.V);
      for (const int seed : {3, 4}) {
        speed.randomise(seed);
        const Matrix assembled = assemble_matrix(a, conditions);
        EXPECT_LT(largest_gap((implicit * f).dat(), (assembled * f).dat()), 1e-13);
        ASSERT_EQ(MatMultTranspose(petsc(implicit), petsc(f), petsc(found)), 0);
        ASSERT_EQ(MatMultTranspose(petsc(assembled), petsc(f), petsc(expected)), 0);
        EXPECT_LT(largest_gap(found.dat(), expected.dat()), 1e-13);
        ASSERT_EQ(MatGetDiagonal(petsc(implicit), petsc(found)), 0);
        ASSERT_EQ(MatGetDiagonal(petsc(assembled), petsc(expected)), 0);
        EXPECT_LT(largest_gap(found.dat(), expected.dat()), 1e-13);
      }
    }
  }
}

TEST(ParallelMatrixFree, SolvesWithEachKindOfMatrixAndPreconditioner) {
  for (const Mesh& mesh : {unit_square(6, 5), unit_square(1, 1)}) {
    const Poisson problem{.mesh = mesh};
    for (const std::string type : {"-mat_type recomputed ", "-mat_type points ", "-mat_type elements "}) {
      for (const char* options :
           {"", "-ksp_type cg", "-ksp_type bicg -pc_type jacobi", "-pc_type none", "-pmat_type aij",
            "-pmat_type aij -pc_type hypre", "-mg_coarse_pc_type lu -mg_levels_ksp_max_it 4 -pc_mg_type full"}) {
        problem.uh.assign(7);
        problem.solve(type + options);
        EXPECT_LT(problem.error(), 1e-8) << type << options;
      }
    }
  }
}

TEST(ParallelMatrixFree, PreconditionsWithAnInnerMethodOrWithTransposedMultigrid) {
  const Poisson p{.mesh = unit_square(12, 12)};
  for (const std::string options : {"-pc_type ksp", "-ksp_type bicg -ksp_max_it 20"}) {
    p.uh.assign(7);
    p.solve("-mat_type matfree " + options);
    EXPECT_LT(p.error(), 1e-8) << options;
  }
  EXPECT_ERROR(p.solve("-mat_type matfree -pc_type ksp -ksp_pc_type ilu"), "-ksp_pc_type ilu needs the entries");
  EXPECT_ERROR(p.solve("-pc_type pmg -ksp_type bicg -mg_coarse_pc_type hypre"), "transpose", "gamg or lu");
}

TEST(ParallelMatrixFree, SplitsFieldsWithAnAssembledPreconditioner) {
  const Channel channel;
  const Expr p = split<2>(TrialFunction(channel.W))[1], q = split<2>(TestFunction(channel.W))[1];
  solve(channel.equation, channel.w,
        {.bcs = {channel.bc},
         .options = "-mat_type matfree -pc_type fieldsplit -ksp_rtol 1e-12",
         .preconditioner_form = channel.equation.bilinear - p * q / channel.viscosity * dx});
  EXPECT_LT(channel.error(), 1e-8);
}

TEST(ParallelMatrixFree, MeetsMultiPointConstraints) {
  const Poisson p;
  const PeriodicBC periodic(p.V, 2, [](const Point& x) { return Point{x[0] - 1, x[1]}; }, 0.5, 1);
  SolverOptions options{.bcs = {periodic, DirichletBC(p.V, 2, 3)}};
  const Function expected(p.V);
  solve(p.a == p.L, expected, options);
  for (const char* text : {"-mat_type matfree -ksp_type cg", "-mat_type elements -pmat_type aij -pc_type hypre"}) {
    options.options = text;
    solve(p.a == p.L, p.uh.assign(0), options);
    EXPECT_LT(distance(p.uh, expected), 1e-8) << text;
  }
  options.options = "-pc_type pmg";
  EXPECT_ERROR(solve(p.a == p.L, p.uh, options), "multi-point");
}

// A lagged Jacobian that moved with the unknown would converge as fast as a fresh one.
TEST(ParallelMatrixFree, TakesTheNewtonStepsOfTheAssembledJacobian) {
  const Poisson p;
  const Form F = (1 + p.uh * p.uh) * dot(grad(p.uh), grad(p.v)) * dx - 10 * p.v * dx;
  const auto solve_with = [&](const std::string& options) {
    return solve(F == 0, p.uh.assign(0), {.bcs = {DirichletBC(p.V, p.x[0], "on_boundary")}, .options = options});
  };
  for (const std::string newton : {"", "-snes_linesearch_type bt ", "-snes_lag_jacobian 3 "}) {
    const int steps = solve_with(newton).newton_iterations;
    const Function expected = p.uh.copy();
    for (const char* type : {"matfree", "elements", "aij"}) {
      EXPECT_EQ(solve_with(newton + "-ksp_rtol 1e-12 -pc_type pmg -mat_type " + type).newton_iterations, steps);
      EXPECT_LT(distance(p.uh, expected), 1e-10) << newton << type;
    }
  }
  const Function expected = p.uh.copy();
  solve_with("-mat_type matfree -snes_mf_operator");
  EXPECT_LT(distance(p.uh, expected), 1e-8);
}

TEST(ParallelMatrixFree, RefusesWhatItCannotDo) {
  const Poisson p;
  const Channel channel;
  EXPECT_ERROR(p.solve("-mat_type matfree -pc_type hypre"), "-pc_type hypre needs the entries");
  EXPECT_ERROR(p.solve("-mat_type elements -pc_type lu"), "-pmat_type aij");
  EXPECT_ERROR(p.solve("-mat_type matfree -mg_levels_pc_type sor"), "SOR");
  EXPECT_ERROR(p.solve("-mat_type matfree -mg_levels_ksp_max_ti 3"), "did you mean");
  EXPECT_ERROR(p.solve("-pc_type ksp -ksp_pc_type pmg"), "whole linear or nonlinear solve");
  EXPECT_ERROR(solve(channel.equation, channel.w, {.options = "-pc_type pmg"}), "one Lagrange field");
  const auto [A, b] = assemble_system(p.a, p.L, {p.bc});
  EXPECT_ERROR(solve(A, p.uh, b, {.options = "-pc_type pmg"}), ".preconditioner_form");
  EXPECT_ERROR(solve(A, p.uh, b, {.options = "-mat_type matfree"}), "needs a form");
  EXPECT_ERROR(solve_eigenproblem(p.a, p.a, {.options = "-mat_type matfree"}), "assembled");
  const Constant scale(std::nan(""));
  EXPECT_ERROR(solve(scale * p.a == p.L, p.uh, {.options = "-mat_type matfree"}), "the matrix is not finite");
}

TEST(ParallelPMultigrid, NeedsNoMoreIterationsOnFinerMeshes) {
  for (const int n : {4, 32}) {
    const Poisson problem{.mesh = shuffled(unit_square(n, n))};
    std::vector<int> counts;
    for (const std::string type : {"aij", "baij", "elements", "matfree"}) {
      counts.push_back(problem.solve("-ksp_type cg -pc_type pmg -mat_type " + type).linear_iterations);
      EXPECT_LT(problem.error(), 1e-8) << type;
    }
    EXPECT_EQ(std::ranges::min(counts), std::ranges::max(counts));
    EXPECT_LE(counts[0], 12) << n;
  }
}

TEST(ParallelPMultigrid, WorksOnAllCellsAndDegrees) {
  const std::vector<std::pair<Mesh, int>> cases{{unit_interval(9), 2},
                                                {unit_square(6, 5), 1},
                                                {hybrid(CellType::quadrilateral, 4), 3},
                                                {shuffled(unit_cube(3, 3, 3, {.cell = CellType::hexahedron})), 2},
                                                {shuffled(unit_cube(3, 3, 3)), 2}};
  for (const auto& [mesh, degree] : cases) {
    const FunctionSpace V(mesh, Lagrange(degree));
    const Function exact = Function(V).randomise(5), uh(V);
    const Form a = dot(grad(TrialFunction(V)), grad(TestFunction(V))) * dx;
    const SolveReport report = solve(a == action(a, exact), uh,
                                     {.bcs = {DirichletBC(V, exact, [](const Point& x) { return x[0] < 1e-9; })},
                                      .options = "-mat_type matfree -ksp_type cg"});
    EXPECT_LT(largest_gap(uh.dat(), exact.dat()), 1e-7) << degree;
    EXPECT_LE(report.linear_iterations, 20) << degree;
  }
}

TEST(ParallelPMultigrid, KeepsRigidBodyModesAndConditionsOnComponents) {
  for (const int n : {8, 32}) {
    const StrainedPlate p{unit_square(n, n)};
    const SolveReport report =
        solve(p.a == p.L, p.uh,
              {.bcs = {DirichletBC(p.V.sub(0), p.exact[0], 1), DirichletBC(p.V.sub(1), p.exact[1], 3)},
               .options = "-mat_type matfree -ksp_type cg",
               .near_nullspace = rigid_body_modes(p.V)});
    EXPECT_LT(distance(p.uh, p.exact), 1e-8);
    EXPECT_LE(report.linear_iterations, 24) << n;
  }
}

TEST(ParallelPMultigrid, SolvesSingularProblems) {
  const Poisson p{.mesh = unit_square(12, 12)};
  const Form load = p.L + dot(grad(p.exact), FacetNormal(p.mesh)) * p.v * ds;
  for (const char* options : {"-mat_type matfree", "-mat_type elements -ksp_type cg", "-pc_type pmg -ksp_type cg",
                              "-mat_type matfree -ksp_type cg -mg_coarse_pc_type cholesky"}) {
    const SolveReport report = solve(p.a == load, p.uh, {.options = options, .nullspace = constant_modes(p.V)});
    EXPECT_LT(distance(p.uh, p.exact - 2), 1e-8) << options;
    EXPECT_LE(report.linear_iterations, 14) << options;
  }
  const StrainedPlate free{unit_square(12, 12)};
  const std::vector<Function> modes = rigid_body_modes(free.V);
  solve(free.a == free.L, free.uh,
        {.options = "-mat_type matfree -ksp_type cg", .nullspace = modes, .near_nullspace = modes});
  EXPECT_LT(distance(sym(grad(free.uh)), sym(grad(free.exact))), 1e-7);
}

TEST(ParallelPMultigrid, SetsUpAgainOnlyAfterAChange) {
  const Poisson p;
  const Constant scale(1.0);
  for (const auto& [type, matrices] : {std::pair{"matfree", 1}, {"elements", 2}, {"aij", 2}}) {
    LinearSolver solver(scale * p.a == scale * p.L, p.uh,
                        {.bcs = {p.bc}, .options = std::string("-ksp_type cg -pc_type pmg -mat_type ") + type});
    const SolveReport first = solver.solve();
    EXPECT_EQ(first.matrices_assembled, matrices);
    EXPECT_EQ(solver.solve().matrices_assembled, 0);
    scale.assign(scale.value() * 64);
    const SolveReport changed = solver.solve();
    EXPECT_EQ(changed.matrices_assembled, matrices);
    EXPECT_LE(changed.linear_iterations, first.linear_iterations + 1);
    EXPECT_LT(p.error(), 1e-8);
  }
}

}  // namespace
}  // namespace weft::test
