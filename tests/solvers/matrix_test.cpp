#include <gtest/gtest.h>

#include <weft/petsc.hpp>

#include <malloc.h>

#include "problems.hpp"
#include "support/errors.hpp"

namespace weft::test {
namespace {

double norm_of(Vec vec) {
  PetscReal norm = -1;
  EXPECT_EQ(VecNorm(vec, NORM_2, &norm), 0);
  return norm;
}

double norm_of(Mat mat) {
  PetscReal norm = -1;
  EXPECT_EQ(MatNorm(mat, NORM_FROBENIUS, &norm), 0);
  return norm;
}

// The matrix times a random function, against the vector of the form's action on it.
void expect_matrix_of(const Form& form, const Matrix& matrix) {
  const Function f = Function(form.trial_space()).randomise(7, -1, 1);
  const Vector expected = assemble_vector(action(form, f)), difference = matrix * f;
  ASSERT_EQ(VecAXPY(petsc(difference), -1, petsc(expected)), 0);
  EXPECT_LT(norm_of(petsc(difference)), 1e-13 * norm_of(petsc(expected)));
}

TEST(ParallelMatrix, BothFormatsHoldAnUnsymmetricFormAndFollowItsChanges) {
  const Mesh mesh = unit_square(5, 4);
  const FunctionSpace V(mesh, Lagrange(2, {2}));
  const TrialFunction u(V);
  const TestFunction v(V);
  const Constant coupling(3.0);
  const Form a = (inner(grad(u), grad(v)) + coupling * u[0].dx(1) * v[1]) * dx;
  for (const MatrixFormat format : {MatrixFormat::scalar_rows, MatrixFormat::blocks}) {
    const Matrix A = assemble_matrix(a, {}, format);
    expect_matrix_of(a, A);
    coupling.assign(-2 * coupling.value());
    assemble_matrix(a, A);
    expect_matrix_of(a, A);

    PetscInt block_size = 0;
    MatType type = nullptr;
    ASSERT_EQ(MatGetBlockSize(petsc(A), &block_size), 0);
    ASSERT_EQ(MatGetType(petsc(A), &type), 0);
    EXPECT_EQ(block_size, 2);
    EXPECT_EQ(std::string(type).ends_with("baij"), format == MatrixFormat::blocks);
  }
}

TEST(ParallelMatrix, MayBeRectangular) {
  const Mesh mesh = unit_square(5, 4);
  const FunctionSpace V(mesh, Lagrange(2, {2})), Q(mesh, Lagrange(1));
  const Form b = div(TrialFunction(V)) * TestFunction(Q) * dx;
  expect_matrix_of(b, assemble_matrix(b));

  const DirichletBC wall(V, as_vector({0, 0}), 1), outlet(Q, 0, 2);
  const Function f = Function(V).randomise(1), g = Function(Q).randomise(2);
  const double constrained = dot(assemble_matrix(b, {wall, outlet}) * f, g);
  wall.apply(f);
  outlet.apply(g);
  EXPECT_NEAR(constrained, assemble_scalar(div(f) * g * dx), 1e-13);

  EXPECT_ERROR(assemble_matrix(b) * g, "same space");
  EXPECT_ERROR(assemble_matrix(b, {}, MatrixFormat::blocks), "square blocks", "1 by 2");
  EXPECT_ERROR(assemble_matrix(g * dx), "bilinear", "functional");
}

TEST(ParallelMatrix, ASystemIsSymmetricAndTheProgramsOwnSolverSolvesIt) {
  const Poisson problem;
  const auto [A, b] = assemble_system(problem.a, problem.L, {problem.bc});
  const Function f = Function(problem.V).randomise(1), g = Function(problem.V).randomise(2);
  EXPECT_NEAR(dot(A * f, g), dot(A * g, f), 1e-12);

  KSP ksp = nullptr;
  ASSERT_EQ(KSPCreate(PETSC_COMM_WORLD, &ksp), 0);
  ASSERT_EQ(KSPSetOperators(ksp, petsc(A), petsc(A)), 0);
  ASSERT_EQ(KSPSetType(ksp, KSPCG), 0);
  ASSERT_EQ(KSPSetTolerances(ksp, 1e-13, 0, 1e5, 1000), 0);
  ASSERT_EQ(KSPSolve(ksp, petsc(b), petsc(problem.uh)), 0);
  ASSERT_EQ(KSPDestroy(&ksp), 0);
  EXPECT_LT(problem.error(), 1e-10);

  assemble_matrix(problem.a, A);  // keeps its conditions
  problem.uh.assign(0);
  solve(A, problem.uh, b);
  EXPECT_LT(problem.error(), 1e-12);
}

TEST(ParallelMatrix, ASolverNoticesAssemblyInPlace) {
  const Poisson problem;
  const Constant density(1.0);
  const Form mass = density * problem.u * problem.v * dx;
  const Matrix M = assemble_matrix(mass);
  const Vector b = assemble_vector(problem.exact * problem.v * dx);
  MatrixSolver solver(M);
  solver.solve(problem.uh, b);
  density.assign(4);
  assemble_matrix(mass, M);
  solver.solve(problem.uh, b);
  EXPECT_LT(distance(4 * problem.uh, problem.exact), 1e-12);
}

TEST(ParallelMatrix, APatternChangedFromOutsideIsRefused) {
  const Poisson problem;
  const Matrix A = assemble_matrix(problem.a);
  const PetscInt row = 3;
  ASSERT_EQ(MatZeroRows(petsc(A), 1, &row, 1, nullptr, nullptr), 0);
  assemble_matrix(problem.a, A);
  expect_matrix_of(problem.a, A);

  ASSERT_EQ(MatSetOption(petsc(A), MAT_KEEP_NONZERO_PATTERN, PETSC_FALSE), 0);
  ASSERT_EQ(MatZeroRows(petsc(A), 1, &row, 1, nullptr, nullptr), 0);
  EXPECT_ERROR(assemble_matrix(problem.a, A), "changed the pattern");

  const Matrix B = assemble_matrix(problem.a);
  Mat converted = petsc(B);
  ASSERT_EQ(MatConvert(converted, MATDENSE, MAT_INPLACE_MATRIX, &converted), 0);
  EXPECT_ERROR(assemble_matrix(problem.a, B), "changed the pattern");
}

TEST(ParallelPetscObjects, EachSideSeesTheOthersWrites) {
  const Mesh mesh = unit_square(3, 3);
  const Function f(FunctionSpace(mesh, Lagrange(1)));
  Vec vec = petsc(f);
  for (const double value : {1.0, 2.0}) {
    f.assign(value);
    EXPECT_DOUBLE_EQ(norm_of(vec), 4 * value);
    EXPECT_NEAR(assemble_scalar(f * dx), value, 1e-14);
    ASSERT_EQ(VecScale(vec, 3), 0);
    EXPECT_NEAR(assemble_scalar(f * dx), 3 * value, 1e-14);
  }
  EXPECT_EQ(petsc(f), vec);
  EXPECT_ERROR(petsc(Function(FunctionSpace(mesh, Lagrange(1, {2}))).sub(0)), "view");
}

TEST(ParallelPetscObjects, OutliveWeftsWithAReference) {
  Mat mat = nullptr;
  Vec vec = nullptr;
  double matrix_norm = 0;
  {
    const Poisson problem;
    const Matrix A = assemble_matrix(problem.a);
    mat = petsc(A);
    vec = petsc(problem.uh.assign(2));
    matrix_norm = norm_of(mat);
    ASSERT_EQ(PetscObjectReference(reinterpret_cast<PetscObject>(mat)), 0);
    ASSERT_EQ(PetscObjectReference(reinterpret_cast<PetscObject>(vec)), 0);
  }
  Poisson().solve("");  // reuses the memory
  EXPECT_EQ(norm_of(mat), matrix_norm);
  EXPECT_DOUBLE_EQ(norm_of(vec), 2 * std::sqrt(13 * 11));
  ASSERT_EQ(MatDestroy(&mat), 0);
  ASSERT_EQ(VecDestroy(&vec), 0);
}

TEST(ParallelPetscObjects, MayBeDroppedInAnyOrderWithFlatMemory) {
  const auto make_and_drop = [](int rounds) {
    for (int round = 0; round < rounds; ++round) {
      const Poisson problem;
      std::array<std::optional<LinearSolver>, 2> solvers;
      for (auto& solver : solvers) solver.emplace(problem.u * problem.v * dx, problem.L, problem.uh).solve();
      solvers[(world().rank() + round) % 2].reset();
      EXPECT_LT(distance(problem.uh, -6), 1e-12);
    }
    return static_cast<double>(mallinfo2().uordblks);
  };
  const double warm = make_and_drop(5);
  EXPECT_LT(make_and_drop(20) - warm, 40 * 10e3);  // a solver takes over 100 kB
}

// These two are destroyed after the Runtime, so that a crash then fails the test program.
TEST(ParallelPetscObjects, MayOutliveTheRuntime) {
  static const Poisson problem;
  static LinearSolver solver(problem.a == problem.L, problem.uh, {.bcs = {problem.bc}});
  solver.solve();
  EXPECT_GT(norm_of(petsc(problem.uh)), 1);
}

}  // namespace
}  // namespace weft::test
