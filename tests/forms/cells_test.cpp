// Cells other than straight simplices that fill their space: products, mixtures, curved cells, surfaces, periodic
// meshes.
#include <weft/forms/elements/reference_element.hpp>
#include <weft/mesh/geometry_element.hpp>
#include <weft/weft.hpp>

#include <cmath>

#include "support/errors.hpp"
#include "support/meshes.hpp"
#include "support/settings.hpp"

namespace weft {
namespace {

// Leaves the sides of the unit square or cube in their planes.
Point bent(const Point& x) {
  const auto shift = [&](int axis) {
    return x[axis] + 0.4 * x[axis] * (1 - x[axis]) * (x[(axis + 1) % 3] - x[(axis + 2) % 3] + 0.2);
  };
  return {shift(0), shift(1), shift(2)};
}

Point on_cylinder(const Point& x) { return {std::cos(2 * pi * x[0]), std::sin(2 * pi * x[0]), x[1]}; }

double integral_of(const Expr& a, const Mesh& mesh, const Measure& measure = dx) {
  return assemble_scalar(a * measure(mesh));
}

TEST(GeometryElement, IsTheEquispacedLagrangeElement) {
  for (const CellType type : {CellType::interval, CellType::triangle, CellType::quadrilateral, CellType::tetrahedron,
                              CellType::hexahedron, CellType::prism}) {
    for (int degree = 1; degree <= 3; ++degree) {
      const auto& element = ReferenceElement::get(type, Lagrange(degree, {}, NodeSpacing::equispaced).fields[0].scalar);
      const Point point{0.21, 0.13, 0.37};
      const auto basis = meshing::GeometryElement::get(type, degree).evaluate(point);
      const auto values = element.evaluate(std::span(point).first(dimension(type))),
                 slopes = element.evaluate(std::span(point).first(dimension(type)), {1, 0, 0});
      ASSERT_EQ(basis.size(), values.size());
      for (std::size_t k = 0; k < basis.size(); ++k) {
        EXPECT_NEAR(basis[k].value, values[k], 1e-13) << name(type) << degree;
        EXPECT_NEAR(basis[k].gradient[0], slopes[k], 1e-12) << name(type) << degree;
      }
    }
  }
}

using ParallelHybridMesh = testing::TestWithParam<CellType>;

// A wrong order of the nodes on any shared edge or face, or of the points on a facet, would break this.
TEST_P(ParallelHybridMesh, HoldsPolynomialsAndContinuity) {
  const test::ScopedThreads threads(2);
  const int dim = dimension(GetParam());
  const Mesh mesh = refine(test::mapped(test::hybrid(GetParam(), 2), 1, dim, bent));
  const FunctionSpace V(mesh, Lagrange(4));
  const auto quartic = [](const Point& x) { return std::pow(0.3 + x[0] - 0.7 * x[1] + 0.4 * x[2], 4); };
  const Function f = Function(V).interpolate(quartic);
  const Function draws = Function(FunctionSpace(unit_interval(150), Lagrange(1, {3}))).randomise(5);
  std::vector<Point> points;
  for (std::size_t k = 0; const double x : draws.dat().read()) {
    if (k % 3 == 0) points.emplace_back();
    points.back()[k % 3] = static_cast<int>(k % 3) < dim ? x : 0;
    ++k;
  }
  for (std::size_t k = 0; const double value : f.at_points(points)) EXPECT_NEAR(value, quartic(points[k++]), 1e-12);

  f.randomise(1);
  const SpatialCoordinate x(mesh);
  EXPECT_LT(norm(jump(f), Norm::L2, dS.degree(2)), 1e-12);
  EXPECT_NEAR(integral_of(dot(x, FacetNormal(mesh)), mesh, ds), dim, 1e-13);
}

// Each cell's own divergence theorem, and an interior-penalty matrix against its action.
TEST_P(ParallelHybridMesh, IntegratesOverFacetsBetweenUnlikeCells) {
  const int dim = dimension(GetParam());
  const Mesh mesh = test::mapped(test::hybrid(GetParam(), 3), 1, dim, bent);
  const FunctionSpace V(mesh, DG(0));
  const TestFunction v(V);
  const SpatialCoordinate x(mesh);
  const FacetNormal n(mesh);
  const Function weights = Function(V).randomise(3);
  const Vector fluxes = assemble_vector(dot(x, jump(v, n)) * dS + dot(x, n) * v * ds);
  EXPECT_NEAR(dot(fluxes, weights), dim * integral_of(weights, mesh), 1e-13);
  EXPECT_NEAR(integral_of(1 / CellVolume(mesh), mesh), V.dim(), 1e-11);

  const Form a = jump(TrialFunction(V)) * v('+') * x[0] * dS;
  EXPECT_NEAR(dot(assemble_matrix(a) * weights, weights), assemble_scalar(action(action(a, weights), weights)), 1e-13);
}

TEST_P(ParallelHybridMesh, ConvergesAtItsOrderWhenCurved) {
  const int dim = dimension(GetParam());
  const auto error_on = [&](const Mesh& mesh) {
    const FunctionSpace V(mesh, Lagrange(2));
    const TestFunction v(V);
    const SpatialCoordinate x(mesh);
    const Expr exact = exp(x[0] + x[dim - 1]) * x[1];
    const Function u(V);
    solve(inner(grad(TrialFunction(V)), grad(v)) * dx == -div(grad(exact)) * v * dx.degree(4), u,
          {.bcs = {DirichletBC(V, exact, "on_boundary")}});
    return errornorm(exact, u, Norm::L2, dx.degree(6));
  };
  const Mesh coarse = test::mapped(test::hybrid(GetParam(), 3), 2, dim, bent);
  EXPECT_NEAR(std::log2(error_on(coarse) / error_on(refine(coarse))), 3, 0.15);
}

INSTANTIATE_TEST_SUITE_P(, ParallelHybridMesh,
                         testing::Values(CellType::quadrilateral, CellType::hexahedron, CellType::prism),
                         [](const auto& test) { return std::string(name(test.param)); });

TEST(ParallelCurvedCells, HaveExactSizesAndSecondDerivatives) {
  // The image of the square has the area of the integral of 1 + 0.3 x^2 y^2.
  const auto swell = [](const Point& x) { return Point{x[0] + 0.1 * std::pow(x[0], 3) * x[1] * x[1], x[1], 0}; };
  const Mesh mesh = test::mapped(test::shuffled(unit_square(3, 2, {CellType::quadrilateral})), 3, 2, swell);
  for (const Mesh& each : {mesh, refine(mesh)}) EXPECT_NEAR(integral_of(1, each), 1 + 0.1 / 3, 1e-14);
  EXPECT_NEAR(integral_of(1 / FacetArea(mesh), mesh, ds.degree(14)), 10, 1e-10);
  EXPECT_NEAR(integral_of(CellDiameter(mesh), mesh, ds("left")), std::hypot(1.0 / 3, 0.5), 2e-3);

  const SpatialCoordinate x(mesh);
  const Function f = Function(FunctionSpace(mesh, Lagrange(6))).interpolate(x[0] * x[0] + 3 * x[0] * x[1]);
  EXPECT_LT(norm(grad(grad(f)) - Constant({{2, 3}, {3, 0}}), Norm::L2, dx.degree(4)), 1e-9);
  EXPECT_NEAR(f.at({1.024, 0.5})[0], 1.024 * (1.024 + 1.5), 1e-12);
  EXPECT_ERROR(f.at({1.026, 0.5}), "outside the mesh");

  // The right side turns by atan(0.2) in all.
  EXPECT_NEAR(std::abs(integral_of(dot(perp(FacetNormal(mesh)), grad(FacetNormal(mesh)) * perp(FacetNormal(mesh))),
                                   mesh, ds("right").degree(12))),
              std::atan(0.2), 1e-12);
}

TEST(ParallelCurvedCells, CarryDiscontinuousElementsAndJacobians) {
  const auto exact = [](const Mesh& mesh) { return sin(SpatialCoordinate(mesh)[0] + 2 * SpatialCoordinate(mesh)[1]); };
  const auto error_on = [&](const Mesh& mesh) {
    return errornorm(exact(mesh), Function(FunctionSpace(mesh, DG(1))).interpolate(exact(mesh)), Norm::L2,
                     dx.degree(6));
  };
  const Mesh mesh = test::mapped(test::hybrid(CellType::quadrilateral, 9), 2, 2, bent);
  EXPECT_NEAR(std::log2(error_on(mesh) / error_on(refine(mesh))), 2, 0.1);

  const FunctionSpace V(mesh, DG(1));
  const Function u = Function(V).randomise(1), step = Function(V).randomise(2), weights = Function(V).randomise(3);
  const Form F = (1 + u * u) * inner(grad(u), grad(TestFunction(V))) * dx;
  const double value = dot(assemble_vector(F), weights), slope = dot(assemble_matrix(derivative(F, u)) * step, weights);
  const auto remainder = [&, start = u.copy()](double h) {
    u.assign(start + Constant(h) * step);
    return dot(assemble_vector(F), weights) - value - h * slope;
  };
  EXPECT_NEAR(std::log2(remainder(2e-3) / remainder(1e-3)), 2, 0.01);
}

TEST(CurvedCells, RefuseAnExplodingDegreeAtOnce) {
  const Mesh mesh = test::mapped(unit_cube(1, 1, 1), 2, 3, bent);
  const SpatialCoordinate x(mesh);
  const Expr rational = (1 + x[0] * x[1]) / (2 + x[0] + x[2] * x[2]);
  EXPECT_ERROR(assemble_vector(div(grad(pow(rational, 3))) * TestFunction(FunctionSpace(mesh, Lagrange(2))) * dx),
               "quadrature degree 41", "dx.degree(");
  EXPECT_ERROR(Lagrange(32), "from 1 to 20, not 32");
}

TEST(ParallelCurvedCells, CarryVectorElements) {
  const Mesh mesh = test::mapped(test::shuffled(unit_square(3, 3)), 2, 2, bent);
  const Function f = Function(FunctionSpace(mesh, RT(2))).randomise(4);
  EXPECT_NEAR(integral_of(div(f), mesh), integral_of(dot(f, FacetNormal(mesh)), mesh, ds), 1e-12);
  f.interpolate(Constant({1, 2}));
  EXPECT_NEAR(f.at({0.4, 0.7})[1], 2, 1e-12);
}

TEST(ParallelSurface, HasTangentialCalculusAndAnOuterSide) {
  const Mesh tube = test::mapped(test::shuffled(unit_square(24, 3, {.periodic = {true}})), 3, 3, on_cylinder);
  const SpatialCoordinate x(tube);
  const CellNormal normal(tube);
  EXPECT_NEAR(integral_of(dot(normal, x), tube), 2 * pi, 1e-4);
  EXPECT_NEAR(integral_of(div(x), tube), 4 * pi, 1e-4);
  EXPECT_NEAR(integral_of(div(normal), tube), 2 * pi, 1e-2);
  EXPECT_NEAR(integral_of(dot(x, FacetNormal(tube)), tube, ds), 2 * pi, 1e-4);
  EXPECT_ERROR(grad(grad(x[0])), "do not commute");

  // Fluxes must match between cells that lie in every orientation.
  const Function flow = Function(FunctionSpace(tube, RT(2))).randomise(2);
  EXPECT_LT(norm(jump(flow, FacetNormal(tube)), Norm::L2, dS.degree(3)), 1e-11);
  flow.interpolate(as_vector({-x[1], x[0], 2}));
  EXPECT_NEAR(flow.at({1, 0, 0.4})[1], 1, 1e-2);
  EXPECT_NEAR(flow.at({0, -1, 0.9})[2], 2, 1e-2);
  EXPECT_ERROR(flow.at({0.99, 0, 0.4}), "outside the mesh");
}

TEST(ParallelSurface, RefusesANormalToAMoebiusStrip) {
  constexpr int count = 12;
  MeshArrays strip{.geometric_dimension = 3, .cells = {{CellType::quadrilateral}}};
  for (int k = 0; k < count; ++k) {
    const double angle = 2 * pi * k / count;
    for (const double side : {-0.2, 0.2}) {
      const double radius = 1 + side * std::cos(angle / 2);
      strip.coordinates.insert(strip.coordinates.end(),
                               {radius * std::cos(angle), radius * std::sin(angle), side * std::sin(angle / 2)});
    }
    const bool is_last = k + 1 == count;
    strip.cells[0].vertices.insert(strip.cells[0].vertices.end(),
                                   {2 * k, 2 * k + 1, is_last ? 0 : 2 * k + 3, is_last ? 1 : 2 * k + 2});
  }
  const Mesh mesh(strip);
  EXPECT_ERROR(integral_of(CellNormal(mesh)[0], mesh), "only one side");
}

TEST(ParallelPeriodicMesh, SolvesAcrossItsSeams) {
  const auto error_on = [](const Mesh& mesh) {
    const FunctionSpace V(mesh, Lagrange(3));
    const TrialFunction u(V);
    const TestFunction v(V);
    const SpatialCoordinate x(mesh);
    const Expr exact = sin(2 * pi * x[0] + 1) * cos(2 * pi * x[1] + 2);
    const Function solution(V);
    solve((inner(grad(u), grad(v)) + u * v) * dx == (8 * pi * pi + 1) * exact * v * dx.degree(8), solution);
    EXPECT_EQ(V.dim(), 9 * mesh.vertices().global_size());
    EXPECT_TRUE(mesh.exterior_facets().empty());
    EXPECT_NEAR(solution.at({0, 0.3})[0], solution.at({1, 0.3})[0], 1e-13);
    return errornorm(exact, solution);
  };
  const Mesh torus = test::shuffled(unit_square(6, 5, {.periodic = {true, true}}));
  EXPECT_FALSE(torus.has_turning_seam());
  EXPECT_NEAR(std::log2(error_on(torus) / error_on(refine(torus))), 4, 0.15);
  EXPECT_NEAR(integral_of(abs(jump(SpatialCoordinate(torus)[0])), torus, dS), 1, 1e-14);
  const Mesh narrow = test::shuffled(unit_square(2, 2, {.periodic = {true, true}}));
  EXPECT_LT(error_on(narrow), 0.1);
  EXPECT_NEAR(error_on(refine(narrow)), error_on(unit_square(4, 4, {.periodic = {true, true}})), 1e-7);
  EXPECT_ERROR(unit_square(1, 5, {.periodic = {true}}), "at least 2 cells in x");
}

TEST(ParallelPeriodicMesh, RefusesVectorsAcrossATurningSeam) {
  const auto sector = [](const Point& x) { return Point{(1 + x[1]) * std::cos(x[0]), (1 + x[1]) * std::sin(x[0]), 0}; };
  const Mesh mesh = test::mapped(unit_square(4, 3, {.periodic = {true}}), 1, 2, sector);
  EXPECT_ERROR(FunctionSpace(mesh, Lagrange(1, {2})), "without turning them");
  const Function f =
      Function(FunctionSpace(mesh, Lagrange(2))).interpolate([](const Point& x) { return std::hypot(x[0], x[1]); });
  EXPECT_NEAR(f.at({2 * std::cos(1), 2 * std::sin(1)})[0], 2, 1e-13);
  EXPECT_ERROR(jump(grad(f))[0] * dS, "differ in their axes");
}

TEST(ParallelMovingMesh, FollowsADisplacementThatKeepsItsCells) {
  const Mesh mesh = test::mapped(unit_square(4, 4, {CellType::quadrilateral}), 2, 2, bent);
  const SpatialCoordinate x(mesh);
  const Function f = Function(FunctionSpace(mesh, Lagrange(2))).interpolate(x[0]);
  displace(mesh, as_vector({f, 0}));
  EXPECT_NEAR(integral_of(1, mesh), 2, 1e-14);
  EXPECT_NEAR(f.at({1.5, 0.5})[0], 0.75, 1e-14);
  EXPECT_ERROR(displace(mesh, as_vector({-3 * f, 0})), "has not been moved");
  EXPECT_NEAR(integral_of(1, mesh), 2, 1e-14);
}

}  // namespace
}  // namespace weft
