// Projection, norms, eigenproblems and export.
#include <gtest/gtest.h>

#include <weft/eigen.hpp>
#include <weft/petsc.hpp>

#include <Eigen/SparseCholesky>

#include "problems.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"

namespace weft::test {
namespace {

TEST(ParallelProjection, IsTheBestApproximation) {
  // The line that is nearest to x^2 on [0, 1] is x - 1/6; with its left end at zero, it is 3 x / 4.
  const FunctionSpace V(unit_interval(1), Lagrange(1));
  const Expr x = SpatialCoordinate(V.mesh())[0];
  const Function line = project(x * x, V);
  EXPECT_NEAR(line.at({0.25})[0], 0.25 - 1.0 / 6, 1e-14);
  EXPECT_NEAR(errornorm(x * x, line), std::sqrt(1.0 / 180), 1e-14);
  EXPECT_NEAR(project(x * x, V, {.bcs = {DirichletBC(V, 0, "left")}}).at({1})[0], 0.75, 1e-14);
  EXPECT_NEAR(project(2 * line, line).at({0})[0], -1.0 / 3, 1e-14);
  EXPECT_ERROR(project(as_vector({x, x}), V), "shape", "projected");
}

TEST(ParallelProjection, FillsViewsAndFieldsInAnyUnits) {
  const Channel channel;
  channel.viscosity.assign(1e15);
  project(as_vector({channel.velocity[0], 0, channel.viscosity * channel.pressure}), channel.w);
  EXPECT_LT(channel.error(), 1e-13);
  channel.w.sub(0).assign(Constant({1, 1}));
  project(channel.velocity, channel.w.sub(0));
  EXPECT_LT(channel.error(), 1e-13);
}

TEST(ParallelNorms, HaveTheirExactValues) {
  const SpatialCoordinate x(unit_square(3, 2));
  const Expr field = as_vector({x[0] + 2 * x[1], 3 * x[1]});
  const double square = 8.0 / 3 + 3;
  EXPECT_NEAR(norm(field), std::sqrt(square), 1e-14);
  EXPECT_NEAR(norm(field, Norm::H1), std::sqrt(square + 14), 1e-14);
  EXPECT_NEAR(norm(field, Norm::Hdiv), std::sqrt(square + 16), 1e-14);
  EXPECT_NEAR(norm(field, Norm::Hcurl), std::sqrt(square + 4), 1e-14);
  EXPECT_NEAR(norm(field, Norm::L2, ds("bottom")), std::sqrt(1.0 / 3), 1e-14);
  EXPECT_EQ(errornorm(field, field), 0);
}

TEST(ParallelNorms, SeeTheErrorBetweenQuadraturePoints) {
  const FunctionSpace V(unit_interval(4), Lagrange(4));
  const Expr exact = sin(3 * SpatialCoordinate(V.mesh())[0]);
  const Function nearest = project(exact, V);
  const double error = errornorm(exact, nearest, Norm::L2, dx.degree(40));
  EXPECT_NEAR(errornorm(exact, nearest), error, 1e-6 * error);
  EXPECT_LT(norm(exact - nearest), 0.9 * error);
  EXPECT_LT(error, errornorm(exact, Function(V).interpolate(exact)));
}

// The eigenvalues of linear elements on a uniform mesh are known exactly.
struct VibratingString {
  int cells;
  FunctionSpace V{unit_interval(cells), Lagrange(1)};
  TrialFunction u{V};
  TestFunction v{V};
  Constant tension{1.0};
  Form a = tension * u.dx(0) * v.dx(0) * dx, m = u * v * dx;
  DirichletBC ends{V, 0, "on_boundary"};

  double eigenvalue(int k) const {
    const double c = std::cos(k * pi / cells);
    return tension.value() * 6 * cells * cells * (1 - c) / (2 + c);
  }

  void expect(const EigenOptions& options, int first) const {
    const std::vector<Eigenpair> pairs = solve_eigenproblem(a, m, options);
    ASSERT_EQ(pairs.size(), options.count);
    for (int k = first; const Eigenpair& pair : pairs) {
      EXPECT_NEAR(pair.value, eigenvalue(k), 1e-9 * eigenvalue(std::max(k, 1))) << cells << " cells, mode " << k;
      EXPECT_NEAR(norm(pair.function), 1, 1e-9);
      EXPECT_NEAR(norm(pair.function.dx(0)), std::sqrt(eigenvalue(k++) / tension.value()), 1e-6);
      EXPECT_FALSE(pair.imaginary_function);
    }
  }
};

TEST(ParallelEigenproblem, HasNoValuesFromItsConditions) {
  for (const int cells : {2, 3, 17, 18, 20, 60}) {
    const VibratingString string{cells};
    string.expect({.bcs = {string.ends}, .count = cells - 1}, 1);
    string.expect({.bcs = {string.ends}, .count = std::min(cells - 1, 3), .target = 1}, 1);
  }
}

TEST(ParallelEigenproblem, TakesAnyTargetInAnyUnits) {
  const VibratingString string{64};
  for (const double tension : {1.0, 1e-14, 1e14}) {
    string.tension.assign(tension);
    string.expect({.count = 4}, 0);
    string.expect({.bcs = {string.ends}, .count = 3, .target = string.eigenvalue(9)}, 8);
    string.expect({.bcs = {string.ends}, .count = 3, .target = (1 + 1e-9) * string.eigenvalue(9)}, 8);
  }
  string.expect({.bcs = {string.ends}, .count = 2, .options = "-st_pc_type hypre"}, 1);
  string.expect({.bcs = {string.ends}, .count = 2, .options = "-st_type shift -eps_largest_magnitude"}, 62);
}

TEST(ParallelEigenproblem, FindsEveryCopyOfAMultipleValue) {
  const VibratingString string{40};
  const FunctionSpace V(string.V.mesh(), Lagrange(1, {6}));
  const TrialFunction u(V);
  const TestFunction v(V);
  const auto pairs = solve_eigenproblem(inner(grad(u), grad(v)) * dx, dot(u, v) * dx,
                                        {.bcs = {DirichletBC(V, 0 * Function(V), "on_boundary")}, .count = 7});
  for (int i = 0; i < 7; ++i) {
    EXPECT_NEAR(pairs[i].value, string.eigenvalue(1 + i / 6), 1e-9);
    for (int j = 0; j <= i; ++j) {
      EXPECT_NEAR(assemble_scalar(dot(pairs[i].function, pairs[j].function) * dx), i == j, 1e-9);
    }
  }
}

TEST(ParallelEigenproblem, MayHaveComplexValues) {
  const VibratingString string{20};
  const FunctionSpace V(string.V.mesh(), Lagrange(1, {2}));
  const TrialFunction u(V);
  const TestFunction v(V);
  const auto pairs = solve_eigenproblem((inner(grad(u), grad(v)) + 3 * dot(perp(u), v)) * dx, dot(u, v) * dx,
                                        {.bcs = {DirichletBC(V, Constant({0, 0}), "on_boundary")}, .count = 2});
  EXPECT_NEAR(pairs[0].imaginary_value * pairs[1].imaginary_value, -9, 1e-9);
  for (const Eigenpair& pair : pairs) {
    EXPECT_NEAR(pair.value, string.eigenvalue(1), 1e-9);
    const Constant ratio(pair.imaginary_value / 3);
    EXPECT_LT(distance(perp(pair.imaginary_function.value()), ratio * pair.function), 1e-9 * norm(pair.function));
  }
}

TEST(ParallelEigenproblem, MayHaveAConstraintWithNoMass) {
  // The lowest value of the Stokes operator on the unit square is the buckling load of a clamped plate.
  const Channel channel{.mesh = unit_square(12, 12)};
  const Form m = dot(split<2>(TrialFunction(channel.W))[0], split<2>(TestFunction(channel.W))[0]) * dx;
  const Form level = split<2>(TrialFunction(channel.W))[1] * split<2>(TestFunction(channel.W))[1] * dx;
  const EigenOptions options{.bcs = {DirichletBC(channel.W.sub(0), Constant({0, 0}), "on_boundary")}, .count = 3};
  EXPECT_NEAR(solve_eigenproblem(channel.equation.bilinear - 1e-6 * level, m, options)[0].value, 52.3447, 0.03);
  EXPECT_ERROR(solve_eigenproblem(channel.equation.bilinear, m, options), "singular");
}

TEST(ParallelEigenproblem, FindsAllValuesOfAMassOfLowRank) {
  for (const int cells : {4, 5, 40, 41, 100}) {
    const VibratingString string{cells};
    const Form ends = TrialFunction(string.V) * string.v * ds;
    const auto pairs = solve_eigenproblem(string.a, ends, {.count = 2});
    EXPECT_NEAR(pairs[0].value, 0, 1e-9);
    EXPECT_NEAR(pairs[1].value, 2, 1e-9);
    EXPECT_THROW(solve_eigenproblem(string.a, ends, {.count = 3}), ConvergenceError);
  }
}

TEST(ParallelEigenproblem, MayHaveAnIndefiniteMassWithAPositiveDiagonal) {
  const VibratingString string{40};
  const Form indefinite = string.a - 50 * string.m;
  const auto pairs = solve_eigenproblem(string.m, indefinite, {.bcs = {string.ends}, .count = 2, .target = -0.05});
  EXPECT_NEAR(pairs[0].value, 1 / (string.eigenvalue(2) - 50), 1e-10);
  EXPECT_NEAR(pairs[1].value, 1 / (string.eigenvalue(1) - 50), 1e-10);
  EXPECT_ERROR(solve_eigenproblem(string.m, indefinite,
                                  {.bcs = {string.ends}, .target = -0.05, .options = "-eps_gen_hermitian"}),
               "is indefinite");
}

TEST(ParallelEigenproblem, RefusesMistakes) {
  const VibratingString string{60};
  const auto attempt = [&](const EigenOptions& options) { return solve_eigenproblem(string.a, string.m, options); };
  EXPECT_ERROR(attempt({.bcs = {string.ends}, .count = 60}), "60 eigenvalues", "59 free");
  EXPECT_ERROR(attempt({.count = 0}), "positive");
  EXPECT_ERROR(attempt({.bcs = {DirichletBC(string.V, 1, "left")}}), "value zero");
  EXPECT_ERROR(attempt({.options = "-eps_toll 1e-3"}), "did you mean -eps_tol");
  EXPECT_ERROR(attempt({.count = 5, .options = "-st_type shift -eps_max_it 1"}), "found only");
  EXPECT_ERROR(attempt({.bcs = {string.ends}, .options = "-st_pc_type jacobi -st_ksp_type preonly"}), "eigensolver");
  EXPECT_ERROR(solve_eigenproblem(string.a, string.v * dx), "the right-hand side");
}

TEST(ParallelExport, LetsEigenSolveTheSystem) {
  const Poisson problem;
  const auto [A, b] = assemble_system(problem.a, problem.L, {problem.bc});
  from_eigen(Eigen::SimplicialLDLT<Eigen::SparseMatrix<double>>(to_eigen(A)).solve(to_eigen(b)), problem.uh);
  EXPECT_LT(problem.error(), 1e-12);
  EXPECT_ERROR(from_eigen(Eigen::VectorXd::Zero(3), problem.uh), "143 unknowns, not 3");

  const Channel channel;
  const Matrix B = assemble_matrix(div(TrialFunction(channel.W.sub(0))) * TestFunction(channel.W.sub(1)) * dx);
  const Function velocity = channel.w.randomise(2).sub(0);
  EXPECT_LT((to_eigen(B) * to_eigen(velocity) - to_eigen(B * velocity)).norm(), 1e-14);
}

TEST(ParallelExport, WritesWhatPetscLoads) {
  const Poisson problem;
  const ScratchDirectory folder;
  const auto [A, b] = assemble_system(problem.a, problem.L, {problem.bc});
  const std::filesystem::path file = folder.path() / "new" / "system.bin";
  write_petsc(file, A, {b});
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(file.parent_path()), {}), 1);

  const Matrix loaded(problem.V, problem.V);
  const Vector load(problem.V);
  PetscViewer viewer = nullptr;
  ASSERT_EQ(PetscViewerBinaryOpen(PETSC_COMM_WORLD, file.c_str(), FILE_MODE_READ, &viewer), 0);
  EXPECT_EQ(MatLoad(petsc(loaded), viewer), 0);
  EXPECT_EQ(VecLoad(petsc(load), viewer), 0);
  EXPECT_EQ(PetscViewerDestroy(&viewer), 0);
  solve(loaded, problem.uh, load);
  EXPECT_LT(problem.error(), 1e-12);
  EXPECT_ERROR(write_petsc(file / "below a file", A), "system.bin");
}

}  // namespace
}  // namespace weft::test
