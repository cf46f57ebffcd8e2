#include <weft/weft.hpp>

#include <cmath>

#include "support/errors.hpp"
#include "support/meshes.hpp"

namespace weft {
namespace {

// The value of an expression of numbers, which the language folds as it is written.
double number(const Expr& scalar) { return scalar.entries().at(0)->value; }

double distance(const Expr& a, const Expr& b, const Mesh& mesh) {
  return std::sqrt(assemble_scalar(pow(a - b, 2) * dx(mesh).degree(3)));
}

TEST(TensorAlgebra, MatchesValuesWorkedByHand) {
  const Expr A = as_matrix({{2, 1, 0}, {4, 3, 1}, {1, 5, 7}}), b = as_vector({1, 2, 3}), c = as_vector({0, 1, -1});
  EXPECT_EQ(number(det(A)), 5);
  EXPECT_EQ(number(tr(A)), 12);
  EXPECT_EQ(number((A * b)[1]), 13);
  EXPECT_EQ(number(dot(b, A)[1]), 22);
  EXPECT_EQ(number(inner(A, transpose(A))), 80);
  EXPECT_EQ(number(outer(b, c)[2][1]), 3);
  EXPECT_EQ(number(cross(b, c)[0]), -5);
  EXPECT_EQ(number(sym(A)[0][1]), 2.5);
  EXPECT_EQ(number(skew(A)[0][1]), -1.5);
  EXPECT_EQ(number(dev(A)[2][2]), 3);
  EXPECT_EQ(number(cofac(A)[0][1]), -27);
  EXPECT_EQ(number(perp(as_vector({1, 2}))[0]), -2);
  EXPECT_EQ(number(magnitude(as_vector({3, 4}))), 5);
  EXPECT_LT(number(magnitude(inv(A) * A - Identity(3))), 1e-14);
  EXPECT_EQ(number(conditional(tr(A) > 11 && !(b[0] >= 2), sign(-3), 7)), -1);
  EXPECT_EQ(number(conditional(ne(b[0], 1) || b[1] < 2, 1, max_value(2, min_value(5, 3)))), 3);
}

TEST(Language, MistakesAreReportedWhereTheyAreWritten) {
  const Mesh mesh = unit_square(1, 1);
  const FunctionSpace V(mesh, Lagrange(1)), W(mesh, Lagrange(2, {3}));
  const TestFunction v(V);
  const TrialFunction u(V);
  const Function f(V), w(W);
  EXPECT_ERROR(inner(grad(u), w), "inner", "(2)", "(3)");
  EXPECT_ERROR(grad(u) * grad(v), "(2) and (2)", "dot");
  EXPECT_ERROR(w + f, "(3) and ()");
  EXPECT_ERROR(inv(f * Identity(7)), "at most 6 x 6");
  EXPECT_ERROR(Lagrange(1, {1 << 16, 1 << 16}), "1000000 entries");
  EXPECT_ERROR(RT(9), "from 1 to 8");
  EXPECT_ERROR(div(w), "div", "(3)", "2 dimensions");
  EXPECT_ERROR(det(grad(w)), "square", "(3, 2)");
  EXPECT_ERROR(w[3], "[3]");
  EXPECT_ERROR(sin(w), "sin", "(3)");
  EXPECT_ERROR(grad(v) * dx, "scalar", "(2)");
  EXPECT_ERROR(split<2>(w), "2 parts", "3");
  EXPECT_ERROR(u * u, "linear");
  EXPECT_ERROR(f / v, "linear");
  EXPECT_ERROR(exp(u), "linear");
  EXPECT_ERROR(conditional(u > 0, v, 0), "linear");
  EXPECT_ERROR(u * dx, "no test function");
  EXPECT_ERROR(v * dx + f * dx, "others have none");
  EXPECT_ERROR(v + TestFunction(W)[0], "two spaces");
  EXPECT_ERROR(f * SpatialCoordinate(unit_square(1, 1))[0], "different meshes");
  EXPECT_ERROR(FacetNormal(mesh)[0] * dx, "FacetNormal");
  EXPECT_ERROR(diff(f * f, 2 * f), "variable");
  EXPECT_ERROR(derivative(f * dx, 2 * f), "Function");
  EXPECT_ERROR(u * v * dx - v * dx == 0, "lhs");
  EXPECT_ERROR(v * dx == u * v * dx, "bilinear");
  EXPECT_ERROR(assemble_vector(u * v * dx - v * dx), "lhs()");
  EXPECT_ERROR(assemble_scalar(v * dx), "functional", "linear");
  EXPECT_ERROR(assemble_scalar(1 * dx), "dx(mesh)");
  EXPECT_ERROR(f * (v * dx), "Constants");
  EXPECT_ERROR(Lagrange(0), "degree");
  EXPECT_ERROR(W.sub(3), "sub(3)");
  EXPECT_ERROR(Constant({1, 2}).assign(3), "needs 2");
  EXPECT_ERROR(Constant({{1, 2}, {3}}), "equal lengths", "2 and 1");
}

TEST(Language, NestedBracesMakeAConstantMatrix) {
  const Constant whole_numbers({{1, 2}, {3, 4}}), wide({{0.5, 0, 0}, {0, 0, 1.5}});
  EXPECT_EQ(whole_numbers.shape(), (Shape{2, 2}));
  EXPECT_EQ(whole_numbers.values(), (std::vector<double>{1, 2, 3, 4}));
  EXPECT_EQ(wide.shape(), (Shape{2, 3}));
}

TEST(Language, AbsOfANumberIsANumber) { EXPECT_EQ(weft::abs(-0.25), 0.25); }

TEST(ParallelIntegrals, HighPowersAreExactAndMeasuresAdd) {
  const Expr x = SpatialCoordinate(unit_interval(2))[0];
  EXPECT_NEAR(assemble_scalar(pow(x, 80) * dx), 1.0 / 81, 1e-14);
  EXPECT_NEAR(assemble_scalar((1 + x) * (ds(2) + dx + ds)), 2 + 1.5 + 3, 1e-14);
}

TEST(ParallelCalculus, SpatialDerivativesOfFunctionsMatchClosedForms) {
  const Mesh mesh = test::unit_meshes()[2];
  const SpatialCoordinate X(mesh);
  const Expr x = X[0], y = X[1], z = X[2];
  const Function u =
      Function(FunctionSpace(mesh, Lagrange(3, {3}))).interpolate(as_vector({x * y * z, x * x * y, y - z * z * x}));
  const Expr gradient = as_matrix({{y * z, x * z, x * y}, {2 * x * y, x * x, 0}, {-z * z, 1, -2 * x * z}});
  const Expr residuals = as_tensor(
      {grad(u)[0] - gradient[0], nabla_grad(u)[2] - transpose(gradient)[2], u.dx(1) - as_vector({x * z, x * x, 1}),
       curl(u) - as_vector({1, x * y + z * z, 2 * x * y - x * z}), div(grad(u)) - as_vector({0, 2 * y, -2 * x}),
       nabla_div(grad(u)) - grad(tr(gradient)), grad(sin(u[1])) - cos(x * x * y) * gradient[1]});
  EXPECT_LT(distance(residuals, 0, mesh), 1e-11);
}

TEST(ParallelCalculus, CurlInTwoDimensionsAndDiffOfATensor) {
  const Mesh mesh = test::unit_meshes()[1];
  const SpatialCoordinate x(mesh);
  EXPECT_NEAR(assemble_scalar(curl(as_vector({-x[1], 3 * x[0]})) * dx), 4, 1e-14);
  EXPECT_LT(distance(curl(x[0] * x[1] * x[1]), as_vector({2 * x[0] * x[1], -x[1] * x[1]}), mesh), 1e-14);
  const Expr F = variable(as_matrix({{2 + x[0], x[1]}, {x[0], 3}}));
  EXPECT_LT(distance(diff(ln(det(F)), F), transpose(inv(F)), mesh), 1e-14);
  EXPECT_LT(distance(diff(x[0] * x[1] * x[1], x), as_vector({x[1] * x[1], 2 * x[0] * x[1]}), mesh), 1e-14);
}

TEST(ParallelCalculus, TheDivergenceTheoremHoldsOnEveryCellType) {
  for (const Mesh& mesh : test::unit_meshes()) {
    const SpatialCoordinate x(mesh);
    const Expr flux = x * pow(x[0], 3);
    EXPECT_NEAR(assemble_scalar(div(flux) * dx), (mesh.dimension() + 3) / 4.0, 1e-14);
    EXPECT_NEAR(assemble_scalar(dot(flux, FacetNormal(mesh)) * ds), (mesh.dimension() + 3) / 4.0, 1e-14);
    EXPECT_NEAR(assemble_scalar(FacetNormal(mesh)[0] * ds("left") + 5 * ds(mesh)({1, 2})), 9, 1e-14);
  }
}

class ParallelFormOperators : public testing::Test {
 protected:
  static double value(const Form& bilinear, const Function& right, const Function& left) {
    return dot(assemble_matrix(bilinear) * right, left);
  }

  Mesh mesh = test::unit_meshes()[1];
  FunctionSpace W{mesh, Lagrange(2, {2}) * Lagrange(1)};
  Function w = Function(W).randomise(1), right = Function(W).randomise(2), left = Function(W).randomise(3);
};

TEST_F(ParallelFormOperators, DerivativesMatchDifferences) {
  const auto [u, p] = split<2>(w);
  const Form energy =
      (exp(p) * inner(grad(u), grad(u)) + conditional(p > 5, sqrt(p - 5), magnitude(u))) * dx + pow(p, 3) * ds(2);
  const Form F = derivative(energy, w);
  const double slope = dot(assemble_vector(F), right), curvature = value(derivative(F, w), right, left);
  EXPECT_NEAR(assemble_scalar(derivative(energy, w, right)), slope, 1e-12 * std::abs(slope));
  EXPECT_NEAR(dot(assemble_vector(derivative(energy, u) + derivative(energy, w.sub(1))), right), slope,
              1e-12 * std::abs(slope));

  const double step = 1e-5;
  const Function start = w.copy();
  const auto at = [&](double distance) {
    w.assign(start + Constant(distance) * right);
    return std::pair(assemble_scalar(energy), dot(assemble_vector(F), left));
  };
  const auto ahead = at(step), behind = at(-step);
  EXPECT_NEAR((ahead.first - behind.first) / (2 * step), slope, 1e-8 * std::abs(slope));
  EXPECT_NEAR((ahead.second - behind.second) / (2 * step), curvature, 1e-8 * std::abs(curvature));
}

TEST_F(ParallelFormOperators, ActionAdjointLhsAndRhsAgreeWithTheMatrix) {
  const auto [u, p] = split<2>(TrialFunction(W));
  const auto [v, q] = split<2>(TestFunction(W));
  const Form a = (dot(grad(u) * split<2>(w)[0], v) + p * div(v)) * dx + u[1] * q * ds, L = w[2] * (q + v[0]) * dx;
  const double expected = value(a, right, left);
  EXPECT_NEAR(value(adjoint(a), left, right), expected, 1e-14);
  EXPECT_NEAR(dot(assemble_vector(action(a, right)), left), expected, 1e-14);
  EXPECT_NEAR(assemble_scalar(action(action(a, right), left)), expected, 1e-14);
  EXPECT_NEAR(value(lhs(a - L), right, left), expected, 1e-14);
  EXPECT_NEAR(dot(assemble_vector(rhs(a - L)), left), assemble_scalar(action(L, left)), 1e-14);
  EXPECT_NEAR(dot(assemble_vector(rhs((p - w[2]) * q * dx)), left), assemble_scalar(w[2] * left[2] * dx), 1e-14);
  EXPECT_NEAR(assemble_scalar(replace(action(L, left), w, 2 * right)),
              assemble_scalar(2 * right[2] * (left[2] + left[0]) * dx), 1e-14);
  EXPECT_EQ(dot(assemble_vector(rhs(a)), left), 0);
  EXPECT_EQ(dot(assemble_vector(0 * q * dx), left), 0);
}

TEST_F(ParallelFormOperators, MagnitudeHasAFiniteDerivativeAtZero) {
  const Function u(W.sub(0)), ones = Function(W.sub(0)).assign(1);
  const Form F = dot(u + magnitude(u) * u, TestFunction(W.sub(0))) * dx;
  EXPECT_NEAR(value(derivative(F, u), ones, ones), 2, 1e-14);
}

TEST_F(ParallelFormOperators, RootsAndPowersHaveFiniteDerivativesWhereTheyAreFlat) {
  const Function u(W.sub(1)), ones = Function(W.sub(1)).assign(1);
  const Constant exponent(1.0);
  const Expr flat = sqrt(max_value(u - 1, 0)) + pow(abs(u), 0.5) * u + pow(magnitude(grad(u)), 0.5) * u.dx(0);
  EXPECT_EQ(dot(assemble_vector(derivative(flat * dx, u)), ones), 0);
  EXPECT_EQ(value(derivative(derivative(pow(u, exponent) * dx, u), u), ones, ones), 0);
  EXPECT_EQ(assemble_scalar(derivative(pow(u, exponent) * dx, exponent, 1)), 0);

  u.assign(5);
  EXPECT_NEAR(dot(assemble_vector(derivative(flat * dx, u)), ones), 0.25 + 1.5 * std::sqrt(5), 1e-14);
  EXPECT_NEAR(assemble_scalar(derivative(pow(u, exponent) * dx, exponent, 1)), 5 * std::log(5), 1e-13);
}

}  // namespace
}  // namespace weft
