#include <gtest/gtest.h>

#include <algorithm>

#include "problems.hpp"
#include "support/errors.hpp"
#include "support/settings.hpp"

namespace weft::test {
namespace {

// Diffusion with a conductivity that depends on the solution, which is in the space.
struct Diffusion {
  Mesh mesh = unit_square(6, 5);
  FunctionSpace V{mesh, Lagrange(2)};
  TestFunction v{V};
  SpatialCoordinate x{mesh};
  Function u{V};
  Expr exact = 1 + x[0] + 2 * x[1] * x[1];
  Form F = dot((1 + u * u) * grad(u) - (1 + exact * exact) * grad(exact), grad(v)) * dx;
  DirichletBC bc{V, exact, {1, 2, 3, 4}};

  SolveReport solve(const std::string& options) const {
    return weft::solve(F == 0, u, {.bcs = {bc}, .options = options});
  }
  double error() const { return distance(u, exact); }
};

Expr neo_hookean_stress(const Function& displacement) {
  const Expr F = Identity(2) + grad(displacement);
  return F - transpose(inv(F)) + 2 * ln(det(F)) * transpose(inv(F));
}

TEST(ParallelNewton, ConvergesQuadratically) {
  const Diffusion problem;
  const SolveReport report = problem.solve("");
  EXPECT_LT(problem.error(), 1e-12);
  EXPECT_LE(report.newton_iterations, 6);
  EXPECT_LT(report.residual, 1e-11 * report.initial_residual);
}

TEST(ParallelNewton, TakesPetscsOptions) {
  const Diffusion problem;
  for (const char* options :
       {"-pc_type hypre", "-snes_linesearch_type bt", "-snes_rtol 1e-30", "-snes_lag_jacobian 2",
        "-ksp_type gmres -snes_lag_preconditioner 3", "-snes_mf_operator -ksp_type gmres -pc_type lu",
        "-snes_type newtontr", "-pc_type hypre -snes_ksp_ew", "-ksp_type preonly -pc_type hypre"}) {
    problem.u.assign(0);
    problem.solve(options);
    EXPECT_LT(problem.error(), 1e-8) << options;
  }
  problem.u.assign(0);
  const SolveReport loose = problem.solve("-snes_rtol 1e-2");
  EXPECT_LT(loose.residual, 1e-2 * loose.initial_residual);
  EXPECT_GT(problem.error(), 1e-8);
}

TEST(ParallelNewton, TakesTheProgramsJacobian) {
  const Diffusion problem;
  const Form picard = (1 + problem.u * problem.u) * dot(grad(TrialFunction(problem.V)), grad(problem.v)) * dx;
  EXPECT_GT(solve(problem.F == 0, problem.u, {.bcs = {problem.bc}, .jacobian = picard}).newton_iterations, 6);
  EXPECT_LT(problem.error(), 1e-8);
}

TEST(ParallelNewton, AcceptsAGuessThatIsTheSolution) {
  const Diffusion problem;
  problem.u.interpolate(problem.exact);
  for (const char* options :
       {"", "", "-snes_rtol 1e-12", "-snes_linesearch_type bt", "-snes_stol 0", "-pc_type hypre"}) {
    EXPECT_LE(problem.solve(options).newton_iterations, 1) << options;
    EXPECT_LT(problem.error(), 1e-13);
  }
}

TEST(ParallelNewton, StopsAtRoundingWhereTermsCancel) {
  const ScopedThreads threads(world().size() == 1 ? 2 : 1);
  const Mesh mesh = rectangle(7, 5, {0, 0}, {1.1, 0.7});
  const FunctionSpace V(mesh, Lagrange(2, {2}));
  const Function u(V);
  const TestFunction v(V);
  const Constant prestress(0.3), load(0.0);
  const Form F = inner(neo_hookean_stress(u) + prestress * Identity(2), grad(v)) * dx -
                 prestress * dot(FacetNormal(mesh), v) * ds - load * v[0] * ds(2);
  NonlinearSolver solver(F, u, {.bcs = {DirichletBC(V.sub(0), 0, "left"), DirichletBC(V.sub(1), 0, "bottom")}});
  solver.solve();
  EXPECT_LT(distance(u, as_vector({0, 0})), 1e-14);
  // In plane strain, with mu = 1 and lambda = 2, the stiffness along the load is 3.
  load.assign(3e-11);
  solver.solve();
  EXPECT_NEAR(u.at({1, 0.5})[0], 1e-11, 1e-14);
}

TEST(ParallelNewton, ConvergesInEveryFieldWhateverItsUnits) {
  const Mesh mesh = unit_square(4, 4);
  const Function w(FunctionSpace(mesh, Lagrange(1) * Lagrange(1)));
  const auto [large, small] = split<2>(w);
  const auto [p, q] = split<2>(TestFunction(w.space()));
  const SpatialCoordinate x(mesh);
  const Expr scaled = 1e12 * small;
  solve((1e9 * (large - 1e11 * (1 + x[0])) * p + 1e-20 * (atan(scaled - 5) + (scaled - 5) / 100) * q) * dx == 0, w);
  EXPECT_LT(distance(large / 1e11, 1 + x[0]), 1e-12);
  EXPECT_LT(distance(scaled, 5), 1e-10);
}

TEST(ParallelNewton, ConvergesWhicheverFieldTestsAnEquation) {
  const Function w(FunctionSpace(unit_interval(8), Lagrange(1) * Lagrange(1)));
  const auto [u, s] = split<2>(w);
  const auto [v, t] = split<2>(TestFunction(w.space()));
  const Constant swapped(0.0), unit(1.0);
  const Expr first = (1 - swapped) * v + swapped * t, second = swapped * v + (1 - swapped) * t;
  const Form linear = (s / unit - 2) * second * dx;
  for (const double swap : {0, 1}) {
    for (const double size : {1.0, 1e-9, 1e9}) {
      swapped.assign(swap);
      unit.assign(size);
      w.assign(0);
      solve((u + pow(u, 3) - s / unit) * first * dx + linear == 0, w);
      EXPECT_LT(distance(u, 1), 1e-10) << swap << " " << size;
      // Beside a pole, the steps are tiny while the other equation is solved at once.
      w.interpolate(as_vector({1 + 1e-12, (2 + 1e-9) * unit}));
      solve(ln(u - 1) * first * dx + linear == 0, w);
      EXPECT_LT(distance(u, 2), 1e-10) << swap << " " << size;
    }
  }
}

TEST(ParallelNewton, ConvergesInAFieldThatTestsOnlyLinearEquations) {
  const Mesh mesh = unit_interval(8);
  {
    const Function w(FunctionSpace(mesh, Lagrange(1) * DG(0)));
    const auto [u, stress] = split<2>(w);
    const auto [v, t] = split<2>(TestFunction(w.space()));
    solve((stress * v.dx(0) + (stress - u.dx(0) - pow(u.dx(0), 3)) * t) * dx - 2 * v * ds("right") == 0, w,
          {.bcs = {DirichletBC(w.space().sub(0), 0, "left")}});
    EXPECT_LT(distance(u, SpatialCoordinate(mesh)[0]), 1e-10);
  }
  // The multiplier is zero, so its values are noise.
  const Function w(FunctionSpace(mesh, Lagrange(1) * Real()));
  const auto [u, multiplier] = split<2>(w);
  const auto [v, k] = split<2>(TestFunction(w.space()));
  const Form F = (u.dx(0) * v.dx(0) + multiplier * v + (u + pow(u, 3) - 2) * k) * dx;
  EXPECT_LE(solve(F == 0, w).newton_iterations, 10);
  EXPECT_LT(distance(u, 1), 1e-10);
}

TEST(ParallelNewton, AcceptsAFieldThatIsNoise) {
  const Channel channel;
  const auto [u, p] = split<2>(channel.w);
  const auto [v, q] = split<2>(TestFunction(channel.W));
  const Expr shear = as_vector({channel.x[1], 0});
  const Form F = (inner(grad(u), grad(v)) + 10 * dot(dot(grad(u), u), v) - p * div(v) - q * div(u)) * dx;
  const SolverOptions options{.bcs = {DirichletBC(channel.W.sub(0), shear, {1, 3, 4})}};
  channel.w.interpolate(as_vector({channel.x[0], channel.x[0] * channel.x[1], 0}));
  for (const int most_steps : {8, 1}) {
    EXPECT_LE(solve(F == 0, channel.w, options).newton_iterations, most_steps);
    EXPECT_LT(distance(u, shear) + distance(p, 0), 1e-11);
  }
  // At rest under gravity it is the velocity, and an iterative solver leaves more than rounding in its divergence.
  solve(F + v[1] * dx == 0, channel.w,
        {.bcs = {DirichletBC(channel.W.sub(0), Constant({0, 0}), "on_boundary")},
         .options = "-ksp_type fgmres -pc_type fieldsplit -pc_fieldsplit_type schur -fieldsplit_0_pc_type lu "
                    "-fieldsplit_1_pc_type none",
         .nullspace = constant_modes(channel.W.sub(1))});
  EXPECT_LT(norm(u) + distance(p, 0.5 - channel.x[1]), 1e-11);
}

TEST(ParallelNewton, IsNotMisledByAPoorGuess) {
  const Diffusion problem;
  const Function& u = problem.u;
  for (const double guess : {30, -20}) {
    u.assign(guess);
    solve((exp(u) - 2) * problem.v * dx == 0, u);
    EXPECT_LT(distance(u, std::log(2)), 1e-10) << guess;
  }
  u.assign(3);
  solve(atan(u - 1) * problem.v * dx == 0, u);  // full steps run away
  EXPECT_LT(distance(u, 1), 1e-10);
  u.assign(1 + 1e-12);
  solve(ln(u - 1) * problem.v * dx == 0, u);  // the first steps are tiny
  EXPECT_LT(distance(u, 2), 1e-10);
  u.assign(10);
  solve(ln(u) * problem.v * dx == 0, u);  // the full step leaves the domain
  EXPECT_LT(distance(u, 1), 1e-10);
  for (const auto& [guess, root] : {std::pair(1e15, 1.0), std::pair(1.0, 1e-15)}) {
    u.assign(guess);
    solve((u * u - Constant(root * root)) * problem.v * dx == 0, u);  // it halves for fifty steps
    EXPECT_LT(distance(u / Constant(root), 1), 1e-10) << guess;
  }
  u.assign(1);
  solve((exp(u) - 1) * problem.v * dx == 0, u);
  EXPECT_LT(distance(u, 0), 1e-14);
}

TEST(ParallelNewton, SpreadsAMovedBoundaryBeforeItStarts) {
  const Mesh mesh = unit_square(12, 3);
  const FunctionSpace V(mesh, Lagrange(1, {2}));
  const Function u(V);
  const Expr squeezed = as_vector({-0.4 * SpatialCoordinate(mesh)[0], 0});
  solve(inner(neo_hookean_stress(u), grad(TestFunction(V))) * dx == 0, u,
        {.bcs = {DirichletBC(V, squeezed, {1, 2}), DirichletBC(V.sub(1), 0, {3, 4})}});
  EXPECT_LT(distance(u, squeezed), 1e-12);
}

TEST(ParallelNewton, BendsASlenderBeamFarInOneSolve) {
  const double length = 50;
  const FunctionSpace V(rectangle(25, 1, {0, -0.5}, {length, 0.5}), Lagrange(2, {2}));
  const Function u(V);
  const TestFunction v(V);
  // The bending stiffness is 3 / 12. Under a load of twice that over length^2, the elastica's tip sinks by 0.4935.
  const Form F = inner(neo_hookean_stress(u), grad(v)) * dx + 0.5 / (length * length) * v[1] * ds("right");
  EXPECT_LE(solve(F == 0, u, {.bcs = {DirichletBC(V, as_vector({0, 0}), "left")}}).newton_iterations, 20);
  EXPECT_NEAR(u.at({length, 0})[1] / length, -0.4935, 0.01);
}

TEST(ParallelNewton, StartsWhereTheJacobianNeedsTheConditions) {
  const Diffusion problem;
  const Function& u = problem.u;
  u.assign(1);
  DirichletBC(problem.V, 0, 1).apply(u);
  solve((sqrt(u) - 2) * problem.v * dx.degree(4) + 1e-3 * ln(u / 4) * problem.v * ds(1) == 0, u,
        {.bcs = {DirichletBC(problem.V, 4, 1)}});
  EXPECT_LT(distance(u, 4), 1e-10);
}

TEST(ParallelNewton, DifferentiatesANormAtZero) {
  const FunctionSpace V(unit_square(3, 3), Lagrange(1, {2}));
  const Function u(V);
  const TestFunction v(V);
  const Constant drag(0.0);
  const Expr load = as_vector({2, 0});
  for (const double c : {0, 1}) {
    drag.assign(c);
    u.assign(as_vector({0, 0}));
    solve(dot(u + drag * magnitude(u) * u - load, v) * dx == 0, u);
    EXPECT_LT(distance(u, as_vector({2 - c, 0})), 1e-10);
  }
  u.assign(as_vector({0, 0}));
  EXPECT_ERROR(solve(dot(u + sqrt(dot(u, u)) * u - load, v) * dx == 0, u), "Jacobian is not finite", "cell 0");
}

TEST(ParallelNewton, ReportsFailureAndKeepsTheUnknown) {
  const Diffusion problem;
  const Function& u = problem.u;
  const TestFunction& v = problem.v;
  u.assign(3);
  EXPECT_ERROR(problem.solve("-snes_max_it 1"), "DIVERGED_MAX_IT", "after 1 iterations");
  EXPECT_ERROR(problem.solve("-pc_type none -ksp_max_it 2"), "Newton step 1", "DIVERGED_ITS");
  EXPECT_ERROR(problem.solve("-ksp_type preonly -pc_type jacobi"), "did not converge");
  EXPECT_ERROR(problem.solve("-snes_rtoll 1e-3"), "did you mean -snes_rtol?");
  EXPECT_THROW(solve((u * u + 1) * v * dx == 0, u, {.options = "-snes_max_it 20"}), ConvergenceError);
  EXPECT_ERROR(solve(ln(u - 4) * v * dx == 0, u), "residual of the initial guess is not finite", "cell 0");
  EXPECT_ERROR(solve(ln(u) * v * dx == 0, u, {.options = "-snes_linesearch_type basic"}), "the residual is not finite");
  EXPECT_ERROR(solve((dot(grad(u), grad(v)) - v) * dx == 0, u), "Jacobian is singular");
  for (const char* options : {"-pc_type hypre", "-pc_type gamg", "-pc_type hypre -snes_stol 1e-6"}) {
    EXPECT_THROW(solve((dot(grad(u), grad(v)) - v) * dx == 0, u, {.options = options}), ConvergenceError) << options;
  }
  EXPECT_TRUE(std::ranges::all_of(u.dat().read(), [](double value) { return value == 3; }));
}

TEST(ParallelNonlinearSolver, KeepsAConstantJacobianAndReadsConditionsOnce) {
  const Diffusion problem;
  const Function& u = problem.u;
  NonlinearSolver solver(dot(grad(u), grad(problem.v)) * dx, u, {.bcs = {DirichletBC(problem.V, u + 1, 1)}});
  for (const int step : {1, 2, 3}) {
    EXPECT_EQ(solver.solve().matrices_assembled, step == 1 ? 1 : 0);
    EXPECT_LT(distance(u, step), 1e-12);
  }
}

}  // namespace
}  // namespace weft::test
