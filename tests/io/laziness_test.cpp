// Every public route to a function's values, taken while the loop that sets them is still queued.
#include <weft/petsc.hpp>
#include <weft/weft.hpp>

#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/settings.hpp"

namespace weft {
namespace {

class ParallelPendingWork : public testing::Test {
 protected:
  Function pending_ones() const {
    const Function f(V, "f");
    f.interpolate(Constant(1.0));
    EXPECT_TRUE(f.dat().storage()->is_queued());
    return f;
  }

  static double sum_of(Vec vec) {
    PetscScalar sum = 0;
    EXPECT_EQ(VecSum(vec, &sum), 0);
    return sum;
  }

  Mesh mesh = unit_square(4, 4);
  FunctionSpace V{mesh, Lagrange(1)};
  TrialFunction u{V};
  TestFunction v{V};
};

TEST_F(ParallelPendingWork, EveryReadSeesIt) {
  for (const double value : pending_ones().dat().read_with_ghosts()) EXPECT_EQ(value, 1);
  EXPECT_NEAR(pending_ones().at({0.3, 0.6})[0], 1, 1e-14);
  EXPECT_NEAR(assemble_scalar(pow(pending_ones().copy(), 2) * dx), 1, 1e-14);
  EXPECT_NEAR(dot(assemble_vector(v * dx), pending_ones()), 1, 1e-14);
  EXPECT_NEAR(dot(assemble_matrix(pending_ones() * u * v * dx) * pending_ones(), pending_ones()), 1, 1e-14);
  EXPECT_EQ(sum_of(petsc(pending_ones())), V.dim());
  const Function solved(V);
  const op2::LoopChain chain;
  solve(u * v * dx == pending_ones() * v * dx, solved, {.bcs = {DirichletBC(V, pending_ones(), 1)}});
  EXPECT_NEAR(solved.at({0.5, 0.5})[0], 1, 1e-7);
}

TEST_F(ParallelPendingWork, FilesHoldIt) {
  const test::ScratchDirectory folder;
  const auto contents_with = [&](bool lazy) {
    const test::ScopedScheduling scheduling({.lazy = lazy});
    const auto ones = [&] { return Function(V, "f").interpolate(Constant(1.0)); };
    VtkWriter(folder.path() / "f.vtu").write({ones()});
    write_png(folder.path() / "f.png", ones());
    write_vtu(folder.path() / "raw.vtu", mesh.coordinates(), mesh.blocks()[0].vertices, {ones().dat()});
    return test::read_text(folder.path() / "f.vtu") + test::read_text(folder.path() / "f.png") +
           test::read_text(folder.path() / "raw.vtu");
  };
  EXPECT_TRUE(contents_with(true) == contents_with(false));
  write_checkpoint(folder.path() / "f.h5", {.functions = {pending_ones()}});
  for (const double value : Checkpoint(folder.path() / "f.h5").function("f").dat().read()) EXPECT_EQ(value, 1);
}

TEST_F(ParallelPendingWork, AConstantIsTakenByValueAndAnInputIsKept) {
  const Constant c(2.0);
  const Function y(V);
  y.assign(c * pending_ones());
  c.assign(3.0);
  EXPECT_TRUE(y.dat().storage()->is_queued());
  for (const double value : y.dat().read()) EXPECT_EQ(value, 2);
}

TEST_F(ParallelPendingWork, LoopsOnLentDataRunAtOnce) {
  const Function x = pending_ones(), before = x.copy(), after(V);
  Vec vec = petsc(x);
  EXPECT_EQ(VecScale(vec, 2), 0);
  after.assign(x + before);
  EXPECT_EQ(VecScale(vec, 2), 0);
  x.assign(x + after);
  EXPECT_EQ(sum_of(vec), 7 * V.dim());
}

TEST_F(ParallelPendingWork, AMeshThatMovesLeavesEarlierLoopsAsTheyWere) {
  const Function f = Function(V).interpolate(SpatialCoordinate(mesh)[0]);
  const Vector areas = assemble_vector(v * dx);
  op2::par_loop(op2::Kernel("double", [](auto x) { x[0] *= 2, x[1] *= 2; }), mesh.vertices(),
                op2::rw(mesh.coordinates()));
  EXPECT_NEAR(f.at({1.5, 1.5})[0], 0.75, 1e-14);
  EXPECT_NEAR(dot(areas, pending_ones()), 1, 1e-14);
  EXPECT_NEAR(assemble_scalar(1 * dx(mesh)), 4, 1e-14);
}

TEST_F(ParallelPendingWork, AFormCannotBeAssembledIntoItsOwnInput) {
  const Function f = pending_ones();
  EXPECT_ERROR(assemble_vector(f * v * dx, Vector(f)), "'f'", "which it reads");
  EXPECT_NEAR(assemble_scalar(f * dx), 1, 1e-14);
}

TEST_F(ParallelPendingWork, PetscSolvesWhatLoopsHaveAssembled) {
  const op2::Map& corners = mesh.blocks()[0].vertices;
  const op2::Mat matrix(op2::Sparsity({{corners, corners}}));
  const op2::Dat<double> load(mesh.vertices(), 1), solution(mesh.vertices(), 1);
  const op2::Kernel couple("couple", [](auto a) {
    for (int i = 0; i < 3; ++i) {
      for (int j = 0; j < 3; ++j) a[i][j] += i == j ? 2 : 1;
    }
  });
  op2::par_loop(couple, corners.from(), op2::inc(matrix, corners, corners));
  op2::par_loop(op2::Kernel("load",
                            [](auto b) {
                              for (const auto& row : b) row[0] += 12;
                            }),
                corners.from(), op2::inc(load, corners));
  KSP ksp = nullptr;
  ASSERT_EQ(KSPCreate(world().handle(), &ksp), 0);
  EXPECT_EQ(KSPSetOperators(ksp, petsc(matrix), petsc(matrix)), 0);
  EXPECT_EQ(KSPSetTolerances(ksp, 1e-13, 0, PETSC_DEFAULT, 100), 0);
  EXPECT_EQ(KSPSolve(ksp, petsc(load), petsc(solution)), 0);
  EXPECT_EQ(KSPDestroy(&ksp), 0);
  for (const double value : solution.read()) EXPECT_NEAR(value, 3, 1e-10);
}

}  // namespace
}  // namespace weft
