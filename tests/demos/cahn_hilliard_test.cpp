#include <gtest/gtest.h>

#include <weft/weft.hpp>

#include <cmath>

#include "parts/cahn_hilliard_model.hpp"

namespace weft::test {
namespace {

using demos::CahnHilliard;

double distance(const Function& a, const Function& b) { return std::sqrt(assemble_scalar(pow(a - b, 2) * dx)); }

// A corner of the demo's mesh.
Mesh patch(int size) { return rectangle(size, size, {0, 0}, {0.25, 0.25}); }

TEST(ParallelCahnHilliard, ConservesMassAndLosesEnergy) {
  for (const Mesh& mesh : {patch(24), box(5, 5, 5, {0, 0, 0}, {0.1, 0.1, 0.1})}) {
    CahnHilliard model(mesh, {});
    const double mass = model.mass(), initial_energy = model.energy();
    EXPECT_NEAR(mass / assemble_scalar(1 * dx(mesh)), 0.63, 0.002);
    for (int step = 0; step < 12; ++step) {
      const double energy = model.energy();
      model.step();
      EXPECT_NEAR(model.mass(), mass, 1e-9 * mass);
      EXPECT_LT(model.energy(), energy) << step;
    }
    EXPECT_LT(model.energy(), 0.9 * initial_energy);
  }
}

TEST(ParallelCahnHilliard, AllSolversAgreeWithLu) {
  const Mesh mesh = patch(24);
  CahnHilliard direct(mesh, {.solver = CahnHilliard::Solver::lu});
  for (int step = 0; step < 8; ++step) direct.step();
  for (const auto solver : {CahnHilliard::Solver::ilu, CahnHilliard::Solver::schur}) {
    CahnHilliard model(mesh, {.solver = solver});
    for (int step = 0; step < 8; ++step) model.step();
    EXPECT_LT(distance(model.concentration(), direct.concentration()), 1e-8);
  }
}

TEST(ParallelCahnHilliard, TheSchurSolversIterationsDoNotGrow) {
  for (const int size : {24, 72}) {
    const SolveReport report =
        CahnHilliard(patch(size), {.solver = CahnHilliard::Solver::schur, .options = "-ksp_rtol 1e-8"}).step();
    EXPECT_LE(report.linear_iterations, 26 * report.newton_iterations) << size;
  }
}

TEST(ParallelCahnHilliard, TurnsToLuWhereTheOthersFail) {
  const Mesh mesh = patch(8);
  EXPECT_EQ(CahnHilliard(mesh, {.dt = 2e-5, .solver = CahnHilliard::Solver::schur}).solver(), CahnHilliard::Solver::lu);
  CahnHilliard starved(mesh, {.options = "-ksp_max_it 1"}), direct(mesh, {.solver = CahnHilliard::Solver::lu});
  EXPECT_EQ(starved.solver(), CahnHilliard::Solver::ilu);
  starved.step();
  direct.step();
  EXPECT_EQ(starved.solver(), CahnHilliard::Solver::lu);
  EXPECT_LT(distance(starved.concentration(), direct.concentration()), 1e-13);
}

TEST(ParallelCahnHilliard, SplitsAStepThatIsTooLong) {
  CahnHilliard model(patch(8), {.dt = 4e-5, .options = "-snes_max_it 9"});
  const double mass = model.mass(), energy = model.energy();
  EXPECT_GT(model.step().newton_iterations, 9);
  EXPECT_NEAR(model.mass(), mass, 1e-12 * mass);
  EXPECT_LT(model.energy(), energy);
}

}  // namespace
}  // namespace weft::test
