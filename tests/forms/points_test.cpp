// What goes by position: many points, other meshes, and conditions by a predicate.
#include <weft/weft.hpp>

#include <cmath>
#include <random>

#include "support/errors.hpp"
#include "support/meshes.hpp"

namespace weft {
namespace {

TEST(ParallelPoints, EachRankGetsTheValuesAtItsOwn) {
  const Mesh mesh = test::unit_meshes()[2];
  const SpatialCoordinate x(mesh);
  const Function f(FunctionSpace(mesh, N1curl(1) * Lagrange(2)), "f");
  f.interpolate(as_vector({1 - x[1], 2 + x[0], 3, x[0] * x[2]}));
  std::mt19937 random(world().rank());
  std::vector<Point> points(world().rank() == 1 ? 0 : 600);
  for (Point& point : points) std::ranges::generate(point, [&] { return random() % 9 / 8.0; });  // many on facets
  const std::vector<double> values = f.at_points(points);
  ASSERT_EQ(values.size(), 4 * points.size());
  for (std::size_t k = 0; const Point& p : points) {
    for (const double exact : {1 - p[1], 2 + p[0], 3.0, p[0] * p[2]}) EXPECT_NEAR(values[k++], exact, 1e-13);
  }

  const std::vector<Point> partly_outside{{1, 1, 1}, {0.5, world().rank() == 0 ? 1.25 : 0.5, 0.5}};
  EXPECT_ERROR(f.at_points(partly_outside), "'f'", "(0.5, 1.25, 0.5)", "outside");
  EXPECT_NEAR(f.sub(1).at_points(partly_outside, -7)[1], world().rank() == 0 ? -7 : 0.25, 1e-13);
  EXPECT_ERROR(f.at_points({{0, std::nan(""), 0}}), "finite");
}

TEST(ParallelPoints, RememberedPlacesFollowTheMeshAndEachRanksList) {
  const Mesh mesh = unit_square(5, 4);
  const Function f = Function(FunctionSpace(mesh, Lagrange(1))).interpolate([](const Point& x) { return x[0]; });
  for (const double scale : {1.0, 2.0}) {
    for (int round = 0; round < 14; ++round) {
      const double x = world().rank() == 0 ? 0.1 * (round * round % 11) : 0.25;
      EXPECT_NEAR(f.at_points({{x, 0.3, 0}})[0], x / scale, 1e-14);
    }
    for (double& coordinate : mesh.coordinates().write()) coordinate *= 2;
  }
}

TEST(ParallelPoints, AFunctionMovesToAnotherMesh) {
  const auto field = [](const Mesh& mesh) {
    const SpatialCoordinate x(mesh);
    return as_vector({x[0] * x[1], 1 + x[0] - x[1] * x[1]});
  };
  const Mesh coarse = test::unit_meshes()[1], fine = unit_square(8, 6), wide = rectangle(4, 2, {0, 0}, {2, 1});
  const Function source = Function(FunctionSpace(coarse, Lagrange(2, {2})), "source").interpolate(field(coarse));
  for (const Element& element : {Lagrange(2, {2}), BDM(2), Lagrange(2) * DG(2)}) {
    EXPECT_LT(norm(Function(FunctionSpace(fine, element)).interpolate(source) - field(fine)), 1e-13)
        << to_string(element);
  }
  const Function beyond(FunctionSpace(wide, Lagrange(1)));
  EXPECT_ERROR(beyond.interpolate(source), "shape");
  EXPECT_ERROR(beyond.interpolate(source.sub(0)), "outside");
  beyond.interpolate(source.sub(0), -1);
  EXPECT_NEAR(beyond.at({1, 1})[0], 1, 1e-14);
  EXPECT_NEAR(beyond.at({1.5, 0.5})[0], -1, 1e-14);
}

TEST(ParallelPoints, APredicateFindsTheUnknownsThatTagsDo) {
  const auto on_boundary = [](const Point& x) { return x[0] * (1 - x[0]) * x[1] * (1 - x[1]) == 0; };
  const Mesh mesh = test::unit_meshes()[1];
  for (const Element& element : {Lagrange(3, {2}), RT(2), N1curl(1)}) {
    const FunctionSpace V(mesh, element);
    const DirichletBC by_place(V, 0, on_boundary), by_tag(V, 0, "on_boundary");
    EXPECT_TRUE(std::ranges::equal(by_place.unknowns(), by_tag.unknowns())) << to_string(element);
  }
  const auto at_corner = [](const Point& x) { return x[0] == 1 && x[1] == 1; };
  const Function f(FunctionSpace(mesh, Lagrange(2)));
  const DirichletBC pin(f.space(), [](const Point& x) { return 2 + x[0]; }, at_corner);
  EXPECT_EQ(world().sum<std::int64_t>(std::ssize(pin.unknowns())), 1);
  pin.apply(f);
  EXPECT_NEAR(f.at({1, 1})[0], 3, 1e-14);
  EXPECT_ERROR(DirichletBC(FunctionSpace(mesh, RT(1)), 0, at_corner), "RT(1)", "no unknown");
  EXPECT_ERROR(DirichletBC(f.space(), 0, [](const Point& x) { return x[0] > 1; }), "no vertex");
}

TEST(ParallelPoints, EachCellTakesItsOwnSideOfAJump) {
  const Mesh mesh = unit_square(4, 4), fine = refine(mesh);
  const std::vector<Point> probes{{0.49, 0.3}, {0.51, 0.3}, {0.13, 0.77}, {0.97, 0.02}};
  for (const Element& element : {DG(1), RT(1), N1curl(1)}) {
    const Function f = Function(FunctionSpace(mesh, element)).randomise(1, -1, 1);
    const Function g = Function(FunctionSpace(fine, element)).interpolate(f);
    const std::vector<double> exact = f.at_points(probes), found = g.at_points(probes);
    for (std::size_t k = 0; k < exact.size(); ++k) EXPECT_NEAR(found[k], exact[k], 1e-12) << to_string(element);
  }
  const auto step = [](const Point& x) { return x[0] < 0.5 + 1e-9 ? x[0] * x[1] : 2.0; };
  const Function f = Function(FunctionSpace(mesh, DG(2))).interpolate(step);
  for (const Point& x : probes) EXPECT_NEAR(f.at({x[0], x[1]})[0], step(x), 1e-13);
  f.interpolate([](const Point& x) { return std::sqrt(x[0]); });
  EXPECT_NEAR(f.at({0, 0.3})[0], 0, 1e-14);

  const Function flux(FunctionSpace(mesh, RT(1)));
  flux.interpolate([](const Point& x) { return std::array{x[0] < 0.5 ? 1.0 : 3.0, 0.0}; });
  for (const double y : {0.1, 0.4, 0.6, 0.9}) EXPECT_NEAR(flux.at({0.5, y})[0], 2, 1e-13);
}

TEST(ParallelPoints, ASharedUnknownTakesTheMeanOfAJump) {
  const Mesh mesh = unit_square(2, 2);
  const FunctionSpace V(mesh, Lagrange(1));
  const Function step(FunctionSpace(mesh, DG(0))), f(V), held(V), mixed(FunctionSpace(mesh, DG(0) * Lagrange(1)));
  step.interpolate([](const Point& x) { return x[0] < 0.5 ? 1.0 : 4.0; });
  f.interpolate(step);
  mixed.interpolate(as_vector({step, step}));
  // Up the middle, the vertices have one, three and two cells to the left, and two, three and one to the right.
  for (const auto& [y, mean] : {std::pair{0.0, 3.0}, {0.5, 2.5}, {1.0, 2.0}}) {
    EXPECT_NEAR(f.at({0.5, y})[0], mean, 1e-14);
    EXPECT_NEAR(mixed.at({0.5, y})[1], mean, 1e-14);
  }
  EXPECT_EQ(mixed.at({0.49, 0.1})[0], 1);
  DirichletBC(V, step, "bottom").apply(held);
  EXPECT_NEAR(held.at({0.5, 0})[0], 2.5, 1e-14);  // of the two cells with a facet there
  EXPECT_NEAR(held.at({1, 0})[0], 4, 1e-14);
}

TEST(ParallelPoints, APredicateHoldsTheChordsOfACurvedSide) {
  const auto sector = [](const Point& x) {
    return Point{(1 + x[1]) * std::cos(x[0]), (1 + x[1]) * std::sin(x[0]), x[2]};
  };
  const auto on_arc = [](const Point& x) { return std::abs(std::hypot(x[0], x[1]) - 2) < 1e-8; };
  const FunctionSpace V(test::mapped(unit_square(5, 2), 1, 2, sector), Lagrange(2));
  EXPECT_EQ(world().sum<std::int64_t>(std::ssize(DirichletBC(V, 0, on_arc).unknowns())), 11);
  const FunctionSpace slab(test::mapped(unit_cube(4, 2, 1), 1, 3, sector), Lagrange(2));
  EXPECT_EQ(world().sum<std::int64_t>(std::ssize(DirichletBC(slab, 0, on_arc).unknowns())), 9 * 3);
  EXPECT_ERROR(DirichletBC(slab, 0, [](const Point& x) { return x[2] < 1e-9 || x[2] > 1 - 1e-9; }), "ambiguous");
  const auto two_points = [](const Point& x) { return x[1] == 0 && (x[0] == 0 || x[0] == 0.5); };
  EXPECT_ERROR(DirichletBC(FunctionSpace(unit_square(2, 2), Lagrange(2)), 0, two_points), "ambiguous", "(0.25, 0)");
}

TEST(ParallelPoints, TheBoundaryOfABranchedCurveIsItsFreeEnds) {
  const Mesh mesh({.geometric_dimension = 2,
                   .coordinates = {0, 0, 1, 0, 2, 1, 2, -1},
                   .cells = {{CellType::interval, {0, 1, 1, 2, 1, 3}}}});
  const DirichletBC ends(FunctionSpace(mesh, Lagrange(1)), 0, "on_boundary");
  EXPECT_EQ(world().sum<std::int64_t>(std::ssize(ends.unknowns())), 3);
  EXPECT_ERROR(mesh.interior_facets(), "branches");
}

TEST(ParallelSeams, MotionMayStretchOrTurnButNotTear) {
  const Mesh mesh = unit_square(4, 4, {.periodic = {true}});
  const SpatialCoordinate x(mesh);
  EXPECT_ERROR(displace(mesh, Function(FunctionSpace(mesh, DG(0, {2}))).randomise(1, 0, 0.1)), "tear");
  displace(mesh, 0.1 * x);
  EXPECT_FALSE(mesh.has_turning_seam());
  displace(mesh, as_vector({0.2 * x[0] * x[1], 0}));
  EXPECT_TRUE(mesh.has_turning_seam());
}

TEST(ParallelSeams, ASurfaceTurnsWhereItFoldsAtTheSeam) {
  const Mesh sheet = unit_square(8, 2, {.periodic = {true}});
  for (const int degree : {1, 2}) {
    const auto cylinder = [&](double angle) {
      return test::mapped(sheet, degree, 3,
                          [=](const Point& x) { return Point{std::cos(angle * x[0]), std::sin(angle * x[0]), x[1]}; });
    };
    EXPECT_ERROR(FunctionSpace(cylinder(pi / 2), Lagrange(1, {3})), "rotation");
    EXPECT_TRUE(cylinder(pi).has_turning_seam());
    EXPECT_FALSE(cylinder(2 * pi).has_turning_seam());
    for (const double phase : {0.0, 0.7, pi / 2}) {
      const auto wavy = [=](const Point& x) { return Point{x[0], x[1], 0.1 * std::sin(2 * pi * x[0] + phase)}; };
      EXPECT_FALSE(test::mapped(sheet, degree, 3, wavy).has_turning_seam()) << degree << " " << phase;
    }
  }
}

TEST(ParallelPointSource, CountsOnceWhereverItLies) {
  const Mesh mesh = unit_square(4, 4);
  for (const Element& element : {Lagrange(2, {2}), RT(2)}) {
    const FunctionSpace V(mesh, element);
    const Function f = Function(V).interpolate(as_vector({1, SpatialCoordinate(mesh)[0]}));
    const Vector b(V);
    add_point_source(b, {0.5, 0.5}, {1, 0});
    EXPECT_NEAR(dot(b, f), 1, 1e-13);
    add_point_source(b, {0.3, 0.49}, {0, 2});
    EXPECT_NEAR(dot(b, f), 1.6, 1e-13);
    EXPECT_ERROR(add_point_source(b, {1.1, 0.5}, {1, 0}), "outside the mesh");
    EXPECT_ERROR(add_point_source(b, {0.5, 0.5}), "needs 2 values");
  }
}

}  // namespace
}  // namespace weft
