#include <weft/weft.hpp>

#include <cmath>

#include "support/errors.hpp"
#include "support/meshes.hpp"
#include "support/settings.hpp"

namespace weft {
namespace {

std::vector<double> inside(const Mesh& mesh) {
  const std::vector point{0.31, 0.57, 0.83};
  return {point.begin(), point.begin() + mesh.dimension()};
}

// A wrong order of the nodes on any shared edge or face would break this.
TEST(ParallelSpaces, HoldTheirPolynomialsOnCellsInEveryOrientation) {
  const test::ScopedThreads threads(2);
  for (const Mesh& mesh : test::unit_meshes()) {
    for (int degree = 1; degree <= 6; ++degree) {
      const FunctionSpace V(mesh, Lagrange(degree));
      const std::array divisions = mesh.dimension() == 1   ? std::array{7, 0, 0}
                                   : mesh.dimension() == 2 ? std::array{4, 3, 0}
                                                           : std::array{2, 3, 2};
      EXPECT_EQ(V.dim(), (degree * divisions[0] + 1) * (degree * divisions[1] + 1) * (degree * divisions[2] + 1));

      const auto exact = [&](const Point& x) { return std::pow(0.3 + x[0] - 0.7 * x[1] + 0.2 * x[2], degree); };
      const Function f = Function(V).interpolate(exact);
      for (int k = 1; k < 40; ++k) {
        const Point x{std::fmod(k * 0.618, 1), mesh.dimension() > 1 ? std::fmod(k * 0.414, 1) : 0,
                      mesh.dimension() > 2 ? std::fmod(k * 0.732, 1) : 0};
        ASSERT_NEAR(f.at({x.begin(), x.begin() + mesh.dimension()})[0], exact(x), 1e-12) << "degree " << degree;
      }
    }
  }
}

TEST(ParallelSpaces, MixedSpacesKeepTheirFieldsApart) {
  const Mesh mesh = test::unit_meshes()[2];
  const SpatialCoordinate x(mesh);
  const FunctionSpace W(mesh, Lagrange(3, {2}) * Lagrange(1) * Lagrange(2, {2, 2}));
  EXPECT_EQ(W.dim(), 2 * 490 + 36 + 4 * 175);
  EXPECT_EQ(W.sub(0).sub(1).dim(), 490);
  EXPECT_EQ(W.sub(2).sub(1).dim(), 2 * 175);
  EXPECT_EQ(W.sub(1).collapse(), FunctionSpace(mesh, Lagrange(1)));

  const Function w(W);
  w.sub(0).interpolate(as_vector({x[0] * x[1] * x[2], pow(x[1], 3)}));
  w.sub(1).interpolate([](const Point& p) { return p[2]; });
  w.sub(2).sub(1).interpolate([](const Point& p) { return std::array{p[0] * p[0], 4.0}; });
  const std::vector expected{0.31 * 0.57 * 0.83, std::pow(0.57, 3), 0.83, 0.0, 0.0, 0.31 * 0.31, 4.0},
      actual = w.at(inside(mesh));
  ASSERT_EQ(actual.size(), expected.size());
  for (std::size_t c = 0; c < expected.size(); ++c) EXPECT_NEAR(actual[c], expected[c], 1e-14);
  EXPECT_EQ(w.sub(2).copy().at(inside(mesh)), w.sub(2).at(inside(mesh)));
  EXPECT_EQ(split<3>(w)[2].shape(), (Shape{2, 2}));
}

TEST(ParallelFunctions, AValueMayHoldTheFunctionThatItIsWrittenTo) {
  const Mesh mesh = test::unit_meshes()[1];
  const SpatialCoordinate x(mesh);
  const Function u = Function(FunctionSpace(mesh, Lagrange(2, {2}))).interpolate(as_vector({x[0] * x[0], x[1]}));
  u.assign(as_vector({u[1], u[0]}));
  EXPECT_LT(norm(u - as_vector({x[1], x[0] * x[0]})), 1e-15);
  u.interpolate(u + grad(u[1]));
  EXPECT_LT(norm(u - as_vector({x[1] + 2 * x[0], x[0] * x[0]})), 1e-13);
}

TEST(ParallelFunctions, NodesOnASideHaveExactlyItsCoordinate) {
  const Mesh mesh = test::shuffled(box(2, 2, 2, {0, 0, 0}, {1, 0.7, 3}));
  const SpatialCoordinate x(mesh);
  for (const int degree : {3, 4, 5}) {
    const FunctionSpace V(mesh, Lagrange(degree));
    const Function f = Function(V).interpolate([](const Point& p) { return p[2] == 3 ? 1 : 0; });
    EXPECT_NEAR(assemble_scalar(f * ds("top")), 0.7, 1e-13);
    DirichletBC(V, 1 + sqrt(0.7 - x[1]), "back").apply(f);
    EXPECT_NEAR(assemble_scalar(f * ds("back")), 3, 1e-13);
  }
}

TEST(ParallelFunctions, MixedOnesCombineUnknownByUnknownOrAcrossComponents) {
  const FunctionSpace W(test::unit_meshes()[1], Lagrange(2, {2}) * Lagrange(1));
  const Function a = Function(W).randomise(1), b = Function(W).randomise(2), w(W);
  const auto at = [](const Function& f) { return f.at({0.31, 0.57}); };
  w.assign(a - Constant(0.5) * b);
  for (int c = 0; c < 3; ++c) EXPECT_NEAR(at(w)[c], at(a)[c] - 0.5 * at(b)[c], 1e-14);
  w.assign(as_vector({a[1], a[0], a[2]}));
  for (int c = 0; c < 3; ++c) EXPECT_NEAR(at(w)[c], at(a)[c < 2 ? 1 - c : c], 1e-14);
  w.assign(Constant({1, 2, 3}));
  for (int c = 0; c < 3; ++c) EXPECT_NEAR(at(w)[c], c + 1, 1e-14);
}

TEST(ParallelFunctions, CopiesShareValuesUnlessMadeByCopy) {
  const Mesh mesh = test::unit_meshes()[0];
  const Function u(FunctionSpace(mesh, Lagrange(1, {2})), "u"), snapshot = u.copy(), alias = u.named("v");
  u.sub(1).assign(3);
  EXPECT_NEAR(alias.at({0.5})[1], 3, 1e-15);
  EXPECT_EQ(snapshot.at({0.5})[1], 0);
  EXPECT_EQ(snapshot.assign(u).at({0.5}), u.at({0.5}));
  EXPECT_EQ(u.sub(1).name(), "u_1");
}

TEST(ParallelFunctions, BadValuesAreRefused) {
  const Mesh mesh = test::unit_meshes()[1];
  const Function f(FunctionSpace(mesh, Lagrange(2)), "f");
  EXPECT_ERROR(f.interpolate(SpatialCoordinate(mesh)), "shape ()", "(2)");
  EXPECT_ERROR(f.interpolate([](const Point& x) { return x; }), "3 values");
  EXPECT_ERROR(f.interpolate(TestFunction(f.space())), "test");
  EXPECT_ERROR(f.interpolate(SpatialCoordinate(unit_square(1, 1))[0]), "mesh");
  EXPECT_ERROR(f.assign(Function(FunctionSpace(mesh, Lagrange(1)))), "interpolate");
  EXPECT_ERROR((f.at({1.5, 0.5})), "'f'", "(1.5, 0.5)", "outside");
  EXPECT_ERROR(f.at({0.5}), "2 coordinates");
}

TEST(ParallelFunctions, RandomFieldsFollowTheSeedAndNotThePartition) {
  // Dealing the same cells out from one rank gives another partition and order than the generator's.
  const Mesh generated = unit_cube(4, 3, 5), dealt = Mesh::from_slices(generated.slice());
  const auto draw = [](const Mesh& mesh, int seed) {
    return Function(FunctionSpace(mesh, Lagrange(4) * Lagrange(1))).randomise(seed, 2, 3);
  };
  const Function field = draw(generated, 7);
  const std::vector<double> values = field.at(inside(generated));
  EXPECT_EQ(draw(dealt, 7).at(inside(dealt)), values);
  EXPECT_NE(draw(generated, 8).at(inside(generated)), values);

  double sum = 0, squares = 0;
  for (const double value : field.dat().read()) {
    EXPECT_TRUE(value >= 2 && value < 3);
    sum += value;
    squares += std::pow(value - 2.5, 2);
  }
  EXPECT_NEAR(world().sum(sum) / field.space().dim(), 2.5, 0.02);
  EXPECT_NEAR(world().sum(squares) / field.space().dim(), 1.0 / 12, 0.005);
  // Recorded on one rank. Users rely on a seed giving this field on any number, and in any release.
  EXPECT_NEAR(values[0], 2.3612084836311737, 1e-13);
}

TEST(ParallelFunctions, EverythingFollowsAMovedMesh) {
  const Mesh mesh = unit_square(3, 3);
  const SpatialCoordinate x(mesh);
  const FunctionSpace V(mesh, Lagrange(2));
  const Function f = Function(V).interpolate(x[0]), ones = Function(V).assign(1);
  const Form mass = TrialFunction(V) * TestFunction(V) * dx;
  EXPECT_NEAR(f.at({0.75, 0.75})[0], 0.75, 1e-15);
  EXPECT_NEAR(dot(assemble_matrix(mass) * ones, ones), 1, 1e-14);
  for (double& coordinate : mesh.coordinates().write()) coordinate *= 2;
  EXPECT_NEAR(f.at({1.5, 1.5})[0], 0.75, 1e-15);
  EXPECT_NEAR(dot(assemble_matrix(mass) * ones, ones), 4, 1e-14);
  EXPECT_NEAR(f.interpolate(x[0]).at({1.5, 1.5})[0], 1.5, 1e-15);
}

TEST(ParallelDirichlet, ConstrainsTheClosureAndFollowsItsValue) {
  const Mesh mesh = test::unit_meshes()[2];
  const FunctionSpace W(mesh, Lagrange(2, {3}) * Lagrange(1));
  const Constant time(1.0);
  double amplitude = 1;
  const DirichletBC slip(W.sub(0).sub(1), time * SpatialCoordinate(mesh)[2], {1, 3});
  const DirichletBC outlet(W.sub(1), [&](const Point& x) { return amplitude * x[1]; }, "right");
  EXPECT_EQ(world().sum<std::int64_t>(std::ssize(slip.unknowns())), 7 * 5 + 5 * 5 - 5);
  EXPECT_EQ(world().sum<std::int64_t>(std::ssize(constrained_unknowns(W, {slip, outlet, slip}))), 55 + 4 * 3);

  const Function w = Function(W).assign(9);
  time.assign(2);
  amplitude = 3;
  slip.apply(w);
  outlet.apply(w);
  const std::vector<double> left = w.at({0, 0.4, 0.7}), right = w.at({1, 0.9, 0.7});
  EXPECT_NEAR(left[0], 9, 1e-14);
  EXPECT_NEAR(left[1], 1.4, 1e-14);
  EXPECT_NEAR(right[1], 9, 1e-14);
  EXPECT_NEAR(right[3], 2.7, 1e-14);

  EXPECT_ERROR(slip.apply(Function(W.sub(0))), "W.sub(i)");
  EXPECT_ERROR(DirichletBC(W.sub(1), 0, "botom"), "botom", "bottom");
  EXPECT_ERROR(DirichletBC(W.sub(0), as_vector({0, 0}), 1), "(3)", "(2)");
}

}  // namespace
}  // namespace weft
