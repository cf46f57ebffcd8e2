// Spaces whose unknowns lie on no entity: one value for the whole mesh, and values at quadrature points.
#include <weft/weft.hpp>

#include <cmath>

#include "support/errors.hpp"
#include "support/meshes.hpp"
#include "support/settings.hpp"

namespace weft {
namespace {

// The solution of -div grad u + c = 3 + cos(pi x) with no flux and the mean 2 is 2 + cos(pi x) / pi^2, with c = 3.
TEST(ParallelRealSpace, FixesTheMeanOfANeumannProblem) {
  const test::ScopedThreads threads(2);
  for (const int cells : {1, 60}) {
    const Mesh mesh = unit_square(cells, cells);
    const FunctionSpace W(mesh, Lagrange(2) * Real());
    EXPECT_EQ(W.dim(), (2 * cells + 1) * (2 * cells + 1) + 1);
    const auto [u, c] = split<2>(TrialFunction(W));
    const auto [v, d] = split<2>(TestFunction(W));
    const Function w(W);
    const Expr wave = cos(pi * SpatialCoordinate(mesh)[0]);
    solve((inner(grad(u), grad(v)) + c * v + u * d) * dx == ((3 + wave) * v + 2 * d) * dx.degree(12), w);
    EXPECT_NEAR(assemble_scalar(w.sub(0) * dx), 2, 1e-11);
    EXPECT_NEAR(w.sub(1).copy().at({0.5, 0.2})[0], 3, 1e-8);
    EXPECT_NEAR(w.at({0, 0.3})[0], 2 + 1 / (pi * pi), 0.02 / (cells * cells));
  }
}

TEST(ParallelRealSpace, TakesOnlyValuesThatAreTheSameEverywhere) {
  const Mesh mesh = test::hybrid(CellType::quadrilateral, 3);
  const FunctionSpace R(mesh, Real({2}));
  const Function r = Function(R).interpolate(Constant({1, 2}));
  r.assign(2 * r);
  EXPECT_EQ(R.dim(), 2);
  EXPECT_NEAR(assemble_scalar(r[1] * ds + jump(r)[0] * dS), 16, 1e-13);
  EXPECT_NEAR(project(SpatialCoordinate(mesh), R).at({0.1, 0.1})[1], 0.5, 1e-13);
  EXPECT_ERROR(r.interpolate(SpatialCoordinate(mesh)), "the same everywhere");
  EXPECT_ERROR(r.interpolate([](const Point& x) { return std::array{x[0], x[1]}; }), "no function of position");
  EXPECT_ERROR(DirichletBC(R, 0, "on_boundary"), "Real has no unknowns on facets");
}

// A bar that yields at the strain 0.1 is stretched unevenly and let go.
TEST(ParallelQuadratureSpace, KeepsAMaterialsHistory) {
  const Mesh mesh = test::hybrid(CellType::quadrilateral, 4);
  const SpatialCoordinate x(mesh);
  const FunctionSpace Q(mesh, Quadrature(3));
  const Function plastic(Q), u(FunctionSpace(mesh, Lagrange(2)));
  for (const double load : {0.1, 0.2, 0.05}) {
    u.interpolate(Constant(load) * x[0] * x[0]);
    plastic.interpolate(max_value(plastic, u.dx(0) - 0.1));
  }
  EXPECT_NEAR(assemble_scalar(plastic * dx), 0.5 * 0.3 * 0.75, 1e-14);
  EXPECT_NEAR(project(plastic, FunctionSpace(mesh, DG(1))).at({0.9, 0.4})[0], 0.26, 1e-12);
  EXPECT_LT(errornorm(exp(x[0]), project(exp(x[0]), Q)), 1e-12);

  EXPECT_NEAR(assemble_scalar(pow(x[0], 8) * dx + plastic * dx), 1.0 / 9 + 0.5 * 0.3 * 0.75, 1e-14);

  EXPECT_ERROR(project(plastic, u.space()), "too few points", "Quadrature(4)");
  EXPECT_ERROR(assemble_scalar(plastic * dx.degree(5)), "cannot have the degree 5");
  EXPECT_ERROR(assemble_scalar(plastic * Function(FunctionSpace(mesh, Quadrature(2))) * dx), "cannot hold both");
  EXPECT_ERROR(plastic * ds, "no values on facets");
  EXPECT_ERROR(plastic.dx(0) * dx, "no derivatives");
  EXPECT_ERROR(plastic.at({0.3, 0.3}), "only at the points of its rule");
  EXPECT_ERROR(u.interpolate(plastic), "only at the points of its rule");
}

}  // namespace
}  // namespace weft
