#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "problems.hpp"
#include "support/errors.hpp"
#include "support/meshes.hpp"

namespace weft::test {
namespace {

PointMapping back_along(int axis) {
  return [axis](Point x) {
    x[axis] -= 1;
    return x;
  };
}

Mesh moved_by(const Mesh& mesh, const PointMapping& move) {
  const std::size_t dimension = mesh.geometric_dimension();
  const auto coordinates = mesh.coordinates().write();
  for (std::size_t first = 0; first < coordinates.size(); first += dimension) {
    Point x{};
    std::copy_n(&coordinates[first], dimension, x.begin());
    std::copy_n(move(x).begin(), dimension, &coordinates[first]);
  }
  return mesh;
}

Mesh square_with_unlike_sides(int n) {
  return moved_by(unit_square(n, n), [](const Point& x) { return Point{x[0], x[1] + 0.3 * x[0] * x[1] * (1 - x[1])}; });
}

// -div grad u = f, with f a function so that all cases share their kernels.
struct TiedProblem {
  TiedProblem(const Mesh& mesh, const Element& element) : mesh(mesh), V(mesh, element) {}

  SolveReport solve(const SolverOptions& options) const { return weft::solve(a == L, uh, options); }
  double error(const Expr& exact) const { return distance(uh, Function(V).interpolate(exact)); }

  Mesh mesh;
  FunctionSpace V;
  SpatialCoordinate x{mesh};
  TrialFunction u{V};
  TestFunction v{V};
  Function f{V}, uh{V};
  Form a = inner(grad(u), grad(v)) * dx, L = inner(f, v) * dx;
};

TEST(ParallelPeriodic, JumpsWithEachKindOfSolver) {
  const TiedProblem p(shuffled(unit_square(6, 5)), Lagrange(2));
  const Expr exact = p.x[0] * (1 + p.x[1]) + p.x[1] * p.x[1];
  p.f.assign(-2);
  const Conditions bcs{DirichletBC(p.V, exact, {3, 4}), PeriodicBC(p.V, "right", back_along(0), 1, 1 + p.x[1])};
  for (const char* options : {"", "-pc_type cholesky", "-ksp_type cg -pc_type hypre", "-ksp_type cg -pc_type gamg"}) {
    p.uh.assign(7);
    p.solve({.bcs = bcs, .options = options});
    EXPECT_LT(p.error(exact), 1e-8) << options;
  }
  p.solve({.bcs = bcs, .preconditioner_form = p.a + p.u * p.v * dx});
  EXPECT_LT(p.error(exact), 1e-8);
}

TEST(ParallelPeriodic, KeepsItsMatrixWhileOnlyValuesChange) {
  const TiedProblem p(unit_square(4, 3), Lagrange(2));
  const Constant jump(1.0), conductivity(1.0);
  const Expr exact = jump * p.x[0] + p.x[1] * p.x[1] / conductivity;
  p.f.assign(-2);
  LinearSolver solver(conductivity * inner(grad(p.u), grad(p.v)) * dx == p.L, p.uh,
                      {.bcs = {PeriodicBC(p.V, 2, back_along(0), 1, jump), DirichletBC(p.V, exact, {3, 4})}});
  for (int step = 0; step < 4; ++step) {
    jump.assign(step);
    if (step == 2) conductivity.assign(3);
    EXPECT_EQ(solver.solve().matrices_assembled, step % 2 == 0 ? 1 : 0);
    EXPECT_LT(p.error(exact), 1e-12);
  }
}

TEST(ParallelPeriodic, CornersOfACellWithThreePeriods) {
  const TiedProblem p(shuffled(unit_cube(3, 2, 3)), Lagrange(1, {3}));
  const Constant strain{{1.0, 0.2, 0.3}, {0.4, -2.0, 0.6}, {0.7, 0.8, 3.0}};
  Conditions bcs;
  for (int axis = 0; axis < 3; ++axis) {
    bcs.push_back(PeriodicBC(p.V, 2 * axis + 2, back_along(axis), 1, transpose(strain)[axis]));
  }
  for (const char* options : {"", "-ksp_type cg -pc_type gamg -mg_coarse_pc_type jacobi"}) {
    p.solve({.bcs = bcs, .options = options, .nullspace = constant_modes(p.V)});
    EXPECT_LT(p.error(strain * (p.x - as_vector({0.5, 0.5, 0.5}))), 1e-8) << options;
  }
  EXPECT_ERROR(p.solve({.bcs = bcs, .nullspace = rigid_body_modes(p.V)}), "mode 3", "does not meet the conditions");

  // The corner that is held is at the dependent end of every chain.
  bcs.emplace_back(p.V, strain * p.x, [](const Point& x) { return x[0] + x[1] + x[2] > 2.99; });
  p.solve({.bcs = bcs});
  EXPECT_LT(p.error(strain * p.x), 1e-12);
}

TEST(ParallelPeriodic, RotatesVectorsAboutAnAxisInTheMesh) {
  const TiedProblem p(unit_cube(3, 3, 2), Lagrange(1, {3}));
  const Expr exact = as_vector({p.x[0] - 2 * p.x[1], p.x[1] + 2 * p.x[0], 1 + p.x[2]});
  const double c = std::cos(pi / 2), s = std::sin(pi / 2);
  const PeriodicBC sector(p.V, "left", [](const Point& x) { return Point{x[1], -x[0], x[2]}; },
                          {{c, -s, 0}, {s, c, 0}, {0, 0, 1}});
  const SolverOptions options{.bcs = {sector, DirichletBC(p.V, exact, {2, 4, 5, 6})}};
  p.solve(options);
  EXPECT_LT(p.error(exact), 1e-12);

  p.f.assign(1);
  p.solve(options);
  const std::vector<double> on_axis = p.uh.at({0, 0, 0.5});
  EXPECT_NEAR(std::hypot(on_axis[0], on_axis[1]), 0, 1e-14);
  EXPECT_GT(on_axis[2], 1.51);
}

TEST(ParallelPeriodic, ConvergesWhereSidesDoNotMatch) {
  const auto error = [](int n) {
    const TiedProblem p(square_with_unlike_sides(n), Lagrange(2));
    const Expr exact = sin(2 * pi * p.x[0] + 1) * sin(pi * p.x[1]);
    p.f.interpolate(5 * pi * pi * exact);
    p.solve({.bcs = {PeriodicBC(p.V, 2, back_along(0)), DirichletBC(p.V, 0, {3, 4})}});
    return p.error(exact);
  };
  const double coarse = error(8), fine = error(32);
  EXPECT_LT(fine, 2e-3);
  EXPECT_LT(fine, coarse / 4);
}

TEST(ParallelPeriodic, EdgesThatDoNotMatchStayFree) {
  const auto skew = [](const Point& x) {
    return Point{x[0], x[1], x[2] + (0.1 * x[0] + 0.23 * x[1]) * x[2] * (1 - x[2])};
  };
  const TiedProblem p(moved_by(unit_cube(2, 2, 12), skew), Lagrange(1, {3}));
  p.f.assign(8);
  p.solve({.bcs = {PeriodicBC(p.V, 2, back_along(0)), PeriodicBC(p.V, 4, back_along(1)), DirichletBC(p.V, 0, {5, 6})}});
  EXPECT_NEAR(p.uh.at({1, 1, 0.5})[0], 1, 0.05);
}

TEST(ParallelPeriodic, HasExactlyTheEigenvaluesOfARing) {
  constexpr int n = 9;
  const TiedProblem p(unit_interval(n), Lagrange(1));
  for (const double factor : {1.0, -1.0}) {
    std::vector<double> expected(n);
    for (int k = 0; k < n; ++k) {
      const double c = std::cos((2 * k + (1 - factor) / 2) * pi / n);
      expected[k] = 6 * n * n * (1 - c) / (2 + c);
    }
    std::ranges::sort(expected);
    const auto pairs = solve_eigenproblem(
        p.a, p.u * p.v * dx, {.bcs = {PeriodicBC(p.V, 2, back_along(0), factor)}, .count = n, .target = -1});
    for (int k = 0; k < n; ++k) {
      EXPECT_NEAR(pairs[k].value, expected[k], 1e-8);
      EXPECT_NEAR(pairs[k].function.at({1})[0], factor * pairs[k].function.at({0})[0], 1e-12);
      EXPECT_NEAR(distance(pairs[k].function, 0), 1, 1e-10);
    }
  }
  EXPECT_ERROR(solve_eigenproblem(p.a, p.a, {.bcs = {PeriodicBC(p.V, 2, back_along(0), 1, 2)}}), "value zero");
}

TEST(ParallelPeriodic, DrivesAChannelByFieldSplits) {
  const Channel channel;
  const FunctionSpace& W = channel.W;
  const auto [u, p] = split<2>(TrialFunction(W));
  const auto [v, q] = split<2>(TestFunction(W));
  const DirichletBC walls(W.sub(0), 0, {3, 4});
  const LinearEquation equation = channel.equation.bilinear == (2 * v[0] + v[1]) * dx;
  const auto error = [&] {
    return distance(channel.w.sub(0), channel.velocity) + distance(channel.w.sub(1), channel.x[1] - 0.5);
  };
  solve(equation, channel.w, {.bcs = {walls, PeriodicBC(W, 2, back_along(0))}, .nullspace = constant_modes(W.sub(1))});
  EXPECT_LT(error(), 1e-11);

  channel.w.assign(0);
  solve(equation, channel.w,
        {.bcs = {SlipBC(W.sub(0), 0, {3, 4}), DirichletBC(W.sub(0).sub(0), 0, {3, 4}), PeriodicBC(W, 2, back_along(0))},
         .nullspace = constant_modes(W.sub(1))});
  EXPECT_LT(error(), 1e-11);

  channel.w.assign(0);
  solve(equation, channel.w,
        {.bcs = {walls, PeriodicBC(W.sub(0).sub(0), 2, back_along(0)), PeriodicBC(W.sub(0).sub(1), 2, back_along(0)),
                 PeriodicBC(W.sub(1), 2, back_along(0))},
         .options = "-pc_type fieldsplit -fieldsplit_0_pc_type hypre -fieldsplit_1_pc_type jacobi -ksp_rtol 1e-12",
         .preconditioner_form = (inner(grad(u), grad(v)) + p * q) * dx,
         .nullspace = constant_modes(W.sub(1))});
  EXPECT_LT(error(), 1e-7);
}

TEST(ParallelPeriodic, NewtonFromAGuessThatBreaksTheTies) {
  const TiedProblem p(unit_square(4, 3), Lagrange(2));
  const Constant jump(1.0);
  const Form residual = (1 + inner(grad(p.uh), grad(p.uh))) * inner(grad(p.uh), grad(p.v)) * dx;
  NonlinearSolver solver(residual, p.uh,
                         {.bcs = {PeriodicBC(p.V, 2, back_along(0), 1, jump), PeriodicBC(p.V, 4, back_along(1))},
                          .nullspace = constant_modes(p.V)});
  p.uh.randomise(1, 0, 0.1);
  for (const double size : {1.0, -2.0}) {
    jump.assign(size);
    EXPECT_LT(solver.solve().newton_iterations, 10);
    EXPECT_LT(p.error(jump * (p.x[0] - 0.5)), 1e-9);
  }
}

TEST(ParallelPeriodic, SolvesACycleThatMatchesOnFewerCellsThanRanks) {
  const TiedProblem p(unit_interval(2), Lagrange(1));
  const PeriodicBC both_ways(p.V, {1, 2}, [](const Point& x) { return Point{1 - x[0]}; }, 1, 2 * p.x[0] - 1);
  p.solve({.bcs = {both_ways, DirichletBC(p.V, 3, 2)}});
  EXPECT_LT(p.error(2 + p.x[0]), 1e-13);
}

TEST(ParallelPeriodic, WorksBesideAMultiplierForTheMean) {
  const Mesh mesh = unit_interval(7);
  const FunctionSpace W(mesh, Lagrange(2) * Real());
  const auto [u, c] = split<2>(TrialFunction(W));
  const auto [v, d] = split<2>(TestFunction(W));
  const Function w(W);
  solve((dot(grad(u), grad(v)) + c * v + u * d) * dx == 3 * d * dx, w,
        {.bcs = {PeriodicBC(W.sub(0), 2, back_along(0), 1, 2)}});
  EXPECT_LT(distance(w.sub(0), 2 + 2 * SpatialCoordinate(mesh)[0]), 1e-12);
}

TEST(ParallelPeriodic, RefusesWhatCannotHold) {
  const TiedProblem p(square_with_unlike_sides(4), Lagrange(2));
  const PeriodicBC periodic(p.V, 2, back_along(0));
  const auto mirror = [](const Point& x) { return Point{1 - x[0], x[1]}; };
  EXPECT_ERROR(PeriodicBC(p.V, 1, back_along(0)), "outside the mesh");
  EXPECT_ERROR(PeriodicBC(p.V, 2, back_along(0), {{1, 0}, {0, 1}}), "1 by 1");
  EXPECT_ERROR(PeriodicBC(FunctionSpace(p.mesh, DG(1)), 2, back_along(0)), "Lagrange");
  EXPECT_ERROR(p.solve({.bcs = {PeriodicBC(p.V, {1, 2}, mirror)}}), "cycle");
  EXPECT_ERROR(p.solve({.bcs = {periodic, DirichletBC(p.V, p.x[0], 3)}}), "(1, 0) contradicts a DirichletBC");
  EXPECT_ERROR(p.solve({.bcs = {PeriodicBC(p.V, 2, std::identity(), 1, 1)}}), "contradicts itself");
  EXPECT_ERROR(p.solve({.bcs = {PeriodicBC(p.V, 2, back_along(0), 1, sqrt(-p.x[0]))}}), "not finite");
  EXPECT_ERROR(p.solve({.bcs = {PeriodicBC(FunctionSpace(p.mesh, Lagrange(1)), 2, back_along(0))}}), "same space");

  const SolverOptions options{.bcs = {periodic}};
  EXPECT_ERROR(assemble_system(p.a, p.L, options.bcs), "only Dirichlet", "PeriodicBC");
  EXPECT_ERROR(MatrixSolver(assemble_matrix(p.a), options), "takes no conditions");
  EXPECT_ERROR(p.solve({.bcs = {periodic}, .options = "-mat_type nest"}), "-mat_type aij");
  EXPECT_ERROR(p.solve({.bcs = {periodic}, .options = "-mat_type baij"}), "-mat_type aij");
  const auto own = std::make_shared<ApproximateInverse>(assemble_matrix(p.a), "-pc_type jacobi");
  EXPECT_ERROR(p.solve({.bcs = {periodic}, .preconditioner = own}), "own preconditioners");
}

TEST(ParallelPointConstraint, TiesABarToAMovingSupport) {
  const TiedProblem p(unit_interval(8), Lagrange(1));
  const Constant gap(0.0);
  const PointConstraint tie({{p.V, {1}}, {p.V, {0.5}, -1}}, gap);
  LinearSolver solver(p.a == p.L, p.uh, {.bcs = {DirichletBC(p.V, 2, 1), tie}});
  for (const double size : {1.0, -3.0}) {
    gap.assign(size);
    solver.solve();
    EXPECT_NEAR(p.uh.at({0.5})[0], 2, 1e-12);
    EXPECT_NEAR(p.uh.at({0.75})[0], 2 + size / 2, 1e-12);
  }
  EXPECT_ERROR(PointConstraint({{p.V, {2}}}), "(2)", "outside the mesh");
  EXPECT_ERROR(p.solve({.bcs = {tie, PointConstraint({{p.V, {0.5}}, {p.V, {1}, -1}})}}), "contradicts");
}

TEST(ParallelPointConstraint, ARollerOnAWallLeavesTheOtherComponentFree) {
  const TiedProblem p(unit_square(2, 2), Lagrange(2, {2}));
  const PointConstraint roller({{p.V.sub(0), {1, 1}, std::sin(pi / 2)}, {p.V.sub(1), {1, 1}, std::cos(pi / 2)}});
  p.solve({.bcs = {roller, DirichletBC(p.V.sub(0), 0, 2), DirichletBC(p.V.sub(1), 1, 3)}});
  EXPECT_LT(p.error(as_vector({0, 1})), 1e-12);
}

// The constrained minimum meets the constraints, and is orthogonal in energy to the change that other values make.
TEST(ParallelPointConstraint, RandomConstraintsGiveTheLeastEnergy) {
  const TiedProblem p(unit_square(2, 2), Lagrange(2, {2}));
  std::mt19937 random(5);
  std::uniform_real_distribution<double> draw(0, 1);
  std::vector<std::vector<PointTerm>> sums(12);
  Conditions bcs{DirichletBC(p.V, 1, 1)};
  for (int k = 0; k < std::ssize(sums); ++k) {
    for (int j = 0; j < 3; ++j) sums[k].push_back({p.V.sub(j % 2), {draw(random), draw(random)}, draw(random) - 0.5});
    bcs.push_back(PointConstraint(sums[k], k));
  }
  p.solve({.bcs = bcs});
  for (int k = 0; k < std::ssize(sums); ++k) {
    double sum = 0;
    for (const auto& [space, point, factor] : sums[k])
      sum += factor * p.uh.at({point[0], point[1]})[space.first_component()];
    EXPECT_NEAR(sum, k, 1e-9);
  }
  const Function unloaded = p.uh.copy();
  p.f.randomise(3);
  p.solve({.bcs = bcs});
  const Function change = Function(p.V).assign(p.uh - unloaded);
  const Matrix stiffness = assemble_matrix(p.a);
  EXPECT_GT(dot(stiffness * change, change), 1e-3);
  EXPECT_NEAR(dot(stiffness * unloaded, change), 0, 1e-8);
}

TEST(ParallelSlip, HoldsOnTheSidesAndCornersOfATiltedSquare) {
  const auto tilt = [](const Point& x) { return Point{0.8 * x[0] - 0.6 * x[1], 0.6 * x[0] + 0.8 * x[1]}; };
  const TiedProblem p(moved_by(shuffled(unit_square(4, 3)), tilt), Lagrange(2, {2}));
  const Constant along{0.8, 0.6}, across{-0.6, 0.8};
  const Expr s = dot(p.x, along), t = dot(p.x, across);
  const Expr exact = (s * (1 - s) + s - 0.5) * along + (2 * t * (1 - t) + t - 0.5) * across;
  p.f.interpolate(2 * along + 4 * across);
  const Conditions given{SlipBC(p.V, 0.5, {1, 2}, (s - 0.5) * along), SlipBC(p.V, 0.5, {3, 4}, (t - 0.5) * across)};
  for (const Conditions& bcs : {Conditions{SlipBC(p.V, 0.5, "on_boundary")},
                                Conditions{SlipBC(p.V, 0.5, {1, 2}), SlipBC(p.V, 0.5, {2, 3, 4})}, given}) {
    p.uh.assign(0);
    p.solve({.bcs = bcs});
    EXPECT_LT(p.error(exact), 1e-12);
  }
  along.assign({1, 0});
  EXPECT_ERROR(p.solve({.bcs = given}), "normals", "changed");
  EXPECT_ERROR(SlipBC(p.V.sub(0), 0, 1), "vector field");
  EXPECT_ERROR(SlipBC(p.V, 0, 1, 0 * along), "zero");
}

TEST(ParallelSlip, HoldsOnTheEdgesOfACube) {
  const TiedProblem p(shuffled(unit_cube(3, 2, 2)), Lagrange(1, {3}));
  p.solve({.bcs = {SlipBC(p.V, 0.5, "on_boundary")}});
  EXPECT_LT(p.error(p.x - as_vector({0.5, 0.5, 0.5})), 1e-12);
}

TEST(ParallelSlip, MeetsPeriodicSidesOnProductCells) {
  for (const CellType cell : {CellType::hexahedron, CellType::prism}) {
    const TiedProblem p(shuffled(unit_cube(3, 2, 2, {.cell = cell})), Lagrange(1, {3}));
    const PeriodicBC periodic(p.V, 2, back_along(0), 1, as_vector({1, 0, 0}));
    p.solve({.bcs = {SlipBC(p.V, 0.5, {3, 4, 5, 6}), periodic, PointConstraint({{p.V.sub(0), {0.5, 0.3, 0.3}}})}});
    EXPECT_LT(p.error(p.x - as_vector({0.5, 0.5, 0.5})), 1e-12);
  }
}

TEST(ParallelSlip, FollowsCurvedWallsAndCrossesSeams) {
  const auto arch = [](const Point& x) { return Point{x[0], x[1] + x[0] * x[0]}; };
  const TiedProblem curved(mapped(unit_square(3, 2), 2, 2, arch), Lagrange(1, {2}));
  const Expr tangent = as_vector({1, 2 * curved.x[0]});
  curved.f.interpolate(tangent);
  solve(inner(curved.u, curved.v) * dx == curved.L, curved.uh, {.bcs = {SlipBC(curved.V, 0, {3, 4})}});
  EXPECT_LT(curved.error(tangent), 1e-12);

  const auto shear = [](const Point& x) { return Point{x[0], x[1] + x[0]}; };
  const TiedProblem ring(moved_by(unit_square(4, 2, {.periodic = {true}}), shear), Lagrange(1, {2}));
  ring.f.interpolate(as_vector({1, 1}));
  solve(inner(ring.u, ring.v) * dx == ring.L, ring.uh, {.bcs = {SlipBC(ring.V, 0, {3, 4})}});
  EXPECT_LT(distance(ring.uh, ring.f), 1e-12);
}

TEST(ParallelSlip, LetsASectorOfARingTurn) {
  const auto bend = [](const Point& x) {
    return Point{(1 + x[0]) * std::cos(pi / 2 * x[1]), (1 + x[0]) * std::sin(pi / 2 * x[1])};
  };
  const TiedProblem p(moved_by(unit_square(2, 8), bend), Lagrange(1, {2}));
  const Expr turn = as_vector({-p.x[1], p.x[0]});
  const PeriodicBC sector(p.V, 4, [](const Point& x) { return Point{x[1], -x[0]}; }, {{0, -1}, {1, 0}});
  const LinearEquation projection = inner(p.u, p.v) * dx == p.L;
  p.f.interpolate(turn);
  solve(projection, p.uh, {.bcs = {SlipBC(p.V, 0, {1, 2}, p.x), sector}});
  EXPECT_LT(p.error(turn), 1e-12);
  p.uh.assign(0);
  solve(projection, p.uh, {.bcs = {SlipBC(p.V, 0, {1, 2}), DirichletBC(p.V, 0, {3, 4})}});
  EXPECT_NEAR(p.uh.at({1.999999 / std::sqrt(2.0), 1.999999 / std::sqrt(2.0)})[1], std::sqrt(2.0), 0.05);
  EXPECT_ERROR(solve(projection, p.uh, {.bcs = {SlipBC(p.V, 0, {1, 2}), sector}}), "nearly repeats");
}

TEST(ParallelPeriodicBC, TiesScalarsOnAMeshWithATurningSeam) {
  const auto sector = [](const Point& x) { return Point{(1 + x[1]) * std::cos(x[0]), (1 + x[1]) * std::sin(x[0]), 0}; };
  const TiedProblem p(mapped(unit_square(4, 3, {.periodic = {true}}), 1, 2, sector), Lagrange(1));
  ASSERT_TRUE(p.mesh.has_turning_seam());
  const auto inwards = [](const Point& x) { return Point{x[0] / 2, x[1] / 2}; };
  p.solve({.bcs = {DirichletBC(p.V, 1, 3), PeriodicBC(p.V, 4, inwards, 3)}});
  EXPECT_NEAR(p.uh.at({2, 0})[0], 3, 1e-12);
}

}  // namespace
}  // namespace weft::test
