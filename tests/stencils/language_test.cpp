#include <weft/kernels/sweeps/sweep.hpp>
#include <weft/stencils.hpp>
#include <weft/stencils/language/weights.hpp>

#include <gtest/gtest.h>

#include <cmath>

#include "support/errors.hpp"

namespace weft::stencils {
namespace {

TEST(StencilWeights, AreTheNearestDoublesToTheirFractions) {
  EXPECT_EQ(difference_weights(1, {-4, -2, 0, 2, 4}), (std::vector{1.0 / 12, -2.0 / 3, 0.0, 2.0 / 3, -1.0 / 12}));
  EXPECT_EQ(difference_weights(1, {-3, -1, 1, 3}), (std::vector{1.0 / 24, -9.0 / 8, 9.0 / 8, -1.0 / 24}));
  EXPECT_EQ(difference_weights(4, {0, 2, 4, 6, 8}), (std::vector<double>{1, -4, 6, -4, 1}));
  std::vector<int> points;
  for (int k = -8; k <= 8; ++k) points.push_back(2 * k);
  EXPECT_EQ(difference_weights(2, points)[8], -1077749.0 / 352800);
  EXPECT_EQ(difference_weights(2, points)[0], -1.0 / 411840);
}

// On 2 n + 1 points, the weight of the first derivative at k is (-1)^(k + 1) n!^2 / (k (n - k)! (n + k)!).
TEST(StencilWeights, DoNotOverflowAtHighOrders) {
  constexpr int n = 40;
  std::vector<int> points;
  for (int k = -n; k <= n; ++k) points.push_back(2 * k);
  const std::vector<double> weights = difference_weights(1, points);
  long double ratio = -1;
  for (int k = 1; k <= n; ++k) {
    ratio *= -static_cast<long double>(n - k + 1) / (n + k);
    EXPECT_DOUBLE_EQ(weights[n + k], static_cast<double>(ratio / k));
    EXPECT_EQ(weights[n - k], -weights[n + k]);
  }
}

TEST(ParallelStencilLanguage, DerivativesAreExactForPolynomialsOfTheirOrder) {
  const Grid grid({.shape = {17, 19}, .extent = {2, 3}, .origin = {-1, 0.5}});
  const Function f(grid, "f", {.space_order = 4}), g(grid, "g", {.space_order = 4, .staggered = {1}});
  for (const Function& function : {f, g})
    function.interpolate([](const Point& p) { return std::pow(p[0], 4) * std::pow(p[1], 3); });
  const Expr x = grid.x(), y = grid.y(), h = grid.spacing()[0];
  const std::vector<Expr> errors{
      f.dx() - 4 * pow(x, 3) * pow(y, 3),
      f.diff(0, 3) - 24 * x * pow(y, 3),
      f.dx().dy2() - 24 * pow(x, 3) * y,
      g.dy() - 3 * pow(x, 4) * y * y,
      f.dx({.side = Side::left}) - f.dx({.side = Side::right}),
      g.dy2({.fd_order = 2, .side = Side::right}) - 6 * pow(x, 4) * y,
      f.dx({.x0 = 0.5}) - 4 * pow(x + h / 2, 3) * pow(y, 3),
      f.dx2({.weights = {1, -2, 1}}) - (12 * x * x + 2 * h * h) * pow(y, 3),
      f.shift({2, 0}) - pow(x + 2 * h, 4) * pow(y, 3),
      (x * x * y).laplace() - 2 * y,
  };
  std::vector<Function> results;
  std::vector<Eq> equations;
  equations.reserve(errors.size() + 1);
  for (const Expr& error : errors) equations.emplace_back(results.emplace_back(grid), error, grid.interior(4));
  const Function staggered(grid, "staggered", {.staggered = {1}});
  results.push_back(staggered);
  equations.emplace_back(staggered, f.dy() - 3 * pow(x, 4) * y * y, grid.interior(4));
  Operator(equations).apply();
  for (std::size_t k = 0; k < results.size(); ++k) EXPECT_LT(max_abs(results[k]), 1e-10) << k;
}

TEST(ParallelStencilLanguage, AHaloMayBeWiderThanARanksShare) {
  for (const int planes : {10, 2}) {
    const Grid grid({.shape = {planes, 10}, .spacing = {1, 1}});
    const Function f(grid, "f", {.space_order = 8}), slope(grid, "slope");
    f.interpolate([](const Point& x) { return 3 * x[0] + x[1]; });
    slope.interpolate(f.dx());
    const std::array weights{4.0 / 5, -1.0 / 5, 4.0 / 105, -1.0 / 280};
    const auto value = [&](int i) { return i < 0 || i >= planes ? 0 : 3 * i + 7; };
    for (int i = 0; i < planes; ++i) {
      double expected = 0;
      for (int k = 1; k <= 4; ++k) expected += weights[k - 1] * (value(i + k) - value(i - k));
      EXPECT_NEAR(slope.at({i, 7}), expected, 1e-13);
    }
  }
}

TEST(ParallelStencilLanguage, SubDomainsCombine) {
  const Grid grid({.shape = {6, 5, 7}});
  EXPECT_EQ(grid.interior().size(), 4 * 3 * 5);
  EXPECT_EQ(grid.interior(3).size(), 0);
  EXPECT_EQ((grid.boundary() | grid.interior()).size(), grid.size());
  EXPECT_EQ((grid.boundary(2) - grid.left(2, 2)).size(), 6 * 5 * 5 - 2 * 1 * 3);
  EXPECT_EQ((grid.right(0, 2) & grid.box({1, 1, 1}, {5, 3, 4})).size(), 1 * 2 * 3);
}

TEST(ParallelStencilLanguage, FunctionsGiveTheirValuesInEveryWay) {
  const Grid grid({.shape = {5, 4}, .spacing = {1, 2}, .dtype = Precision::float32});
  const Function f(grid, "f");
  f.interpolate([](const Point& x) { return x[0] + x[1]; }).set({4, 3}, -20);
  EXPECT_EQ(f.at({3, 1}), 5);
  EXPECT_EQ(f.values()[2 * 4 + 3], 8);
  EXPECT_EQ(std::ssize(f.local_values()), 4 * (grid.local_range()[1] - grid.local_range()[0]));
  EXPECT_EQ(sum(f), 70);
  EXPECT_EQ(max_abs(f), 20);
  EXPECT_EQ(f.at_points({{1.5, 0.5}, {0, 6}}), (std::vector<double>{2, 6}));
  EXPECT_ERROR(f.at_points({{4.1, 0}}), "(4.1, 0) is outside", "'f'");
  EXPECT_ERROR(f.at({5, 0}), "shape (5, 4)", "(5, 0)");
  EXPECT_ERROR(f.assign(std::vector<double>(3)), "needs 20 values");
  EXPECT_TRUE(std::isnan(max_abs(f.set({1, 1}, NAN))));
}

TEST(ParallelStencilLanguage, RefusesBadGridsAndExpressions) {
  EXPECT_ERROR(Grid({.shape = {2, 2, 2, 2}}), "1 to 3 axes");
  EXPECT_ERROR(Grid({.shape = {4, 0}}), "points along each axis, not 0");
  EXPECT_ERROR(Grid({.shape = {1 << 21, 1 << 21, 1 << 22}}), "needs more ranks");
  EXPECT_ERROR(Grid({.shape = {4}, .extent = {1}, .spacing = {1}}), "not both");
  EXPECT_ERROR(Grid({.shape = {4, 4}, .spacing = {1}}), "spacing has 1");
  EXPECT_ERROR(Grid({.shape = {4}, .extent = {NAN}}), "must be positive");
  const Grid grid({.shape = {8, 8}}), other({.shape = {8, 8}});
  const Function f(grid, "f");
  const TimeFunction u(grid, "u");
  EXPECT_ERROR(f + Function(other), "different grids");
  EXPECT_ERROR(f.dz(), "2D has no axis 2");
  EXPECT_ERROR(f.dt(), "without a TimeFunction");
  EXPECT_ERROR(f.dx({.x0 = 0.3}), "multiple of 0.5");
  EXPECT_ERROR(f.shift({600, 0}), "600 points");
  EXPECT_ERROR(u.past(), "time order 1");
  EXPECT_ERROR(grid.box({0, 0}, {9, 8}), "grid of 8 points");
  EXPECT_ERROR(SparseTimeFunction(grid, "src", {{0.5, 1.5}}, 3), "point 0 of 'src'", "outside");
  EXPECT_ERROR(solve(u.dt() - u.forward().laplace(), u.forward()), "implicit");
  EXPECT_ERROR(solve(u.dt() - u.forward() * u.forward(), u.forward()), "not linear");
  EXPECT_ERROR(solve(u.dt() - conditional(u.forward() > 0, 1, 2), u.forward()), "not linear");
  EXPECT_ERROR(solve(u - f, u.forward()), "does not hold");
}

TEST(ParallelStencilLanguage, RefusesEquationsWithoutADefinedResult) {
  const Grid grid({.shape = {8, 8}});
  const Function f(grid, "f");
  const TimeFunction u(grid, "u"), v(grid, "v");
  const SparseTimeFunction src(grid, "src", {{0.5, 0.5}}, 3);
  EXPECT_ERROR(Operator(std::vector<Eq>{}), "at least one equation");
  EXPECT_ERROR(Operator({Eq(u.dt(), u.laplace())}), "left side", "solve()");
  EXPECT_ERROR(Operator({Eq(f, f.dx())}), "'f'", "depend on their order");
  EXPECT_ERROR(Operator({Eq(u.forward(), u.backward())}), "'u'", "time order of 2");
  EXPECT_ERROR(Operator({Eq(u.forward(), v.forward())}), "later time level of 'v'");
  EXPECT_ERROR(Operator({Eq(u.forward(), u), Eq(v.backward(), v)}), "both forward and backward");
  EXPECT_ERROR(Operator({Eq(u.forward(), src)}), "'src'", "its own inject()");
  EXPECT_ERROR(Operator({src.inject(u.forward(), src), src.interpolate(u)}), "records 'src'");
  EXPECT_ERROR(Operator({Eq(u.forward(), u.dx({.weights = {-1, 1}}))}), "odd number of weights");
  EXPECT_ERROR(Operator({Eq(u.forward(), u)}, {.passes = {{"lifting"}}}), "no pass 'lifting'", "cire");
  EXPECT_ERROR(Operator({Eq(u.forward(), u)}, {.schedule = {.block = {4}}}), "each of its 2 axes");
  EXPECT_ERROR(Operator({Eq(u.forward(), u + f)}, {.compute_box = 0}), "compute box", "'u'");
  const Operator op({Eq(u.forward(), u * grid.dt()), src.inject(u.forward(), src)}, {.name = "shot"});
  EXPECT_ERROR(op.apply(), "'shot' needs dt");
  EXPECT_ERROR(op.apply(4, 0.1), "from 0 to 3", "'src' has those from 0 to 2");
  EXPECT_ERROR(Operator({Eq(u.forward(), u)}).apply(), "number of steps");
}

std::int64_t flops_of(const Eq& equation, const OperatorOptions& options = {}) {
  OperatorOptions chosen = options;
  chosen.opt = Optimisation::advanced;
  return Operator({equation}, chosen).flops_per_point();
}

TEST(StencilPasses, TheTutorialCostsNoMoreThanInDevito) {
  const Grid grid({.shape = {9, 9, 9}, .spacing = {0.9, 1.1, 1.3}});
  const Function f(grid, "f");
  const TimeFunction u(grid, "u", {.space_order = 4});
  const Eq one(u.forward(), pow(f, 2) * sin(f) * u.dy().dy()),
      two(u.forward(), pow(f, 2) * sin(f) * (u.dy().dy() + u.dx().dx()));
  EXPECT_LE(flops_of(one), 15);
  EXPECT_LE(flops_of(two), 28);
  EXPECT_GT(flops_of(one, {.passes = std::vector<std::string>{}}), 35);
  // Five for each difference, and one for the coefficient.
  EXPECT_EQ(flops_of(one, {.cire_mingain = 1}), 11);
  EXPECT_EQ(flops_of(one, {.passes = {{"factorise"}}}), flops_of(one) + 3);
}

TEST(StencilPasses, SolvingForTheNextLevelLeavesNoExtraWork) {
  const Grid grid({.shape = {9, 9, 9}});
  const Function m(grid, "m");
  const TimeFunction u(grid, "u", {.time_order = 2, .space_order = 8});
  // 24 additions and 5 weights for the Laplacian, and 4 for the step.
  EXPECT_LE(flops_of(Eq(u.forward(), solve(m * u.dt2() - u.laplace(), u.forward()))), 24 + 5 + 5);
}

TEST(StencilPasses, NestedDifferencesWithCoefficientsGetTemporaries) {
  const Grid grid({.shape = {9, 9, 9}});
  const Function angle(grid, "angle");
  const TimeFunction u(grid, "u", {.space_order = 8});
  const Expr tilted = cos(angle) * u.dx() + sin(angle) * u.dz();
  const Eq equation(u.forward(), (cos(angle) * tilted).dx() + (sin(angle) * tilted).dz());
  EXPECT_LE(flops_of(equation), 64);
  EXPECT_GT(flops_of(equation, {.cire_mingain = 10'000}), 300);
}

TEST(StencilPasses, AStarOfUsesLeavesTheCornersOut) {
  const std::set<kernels::Shift> star{{-2, 0, 0}, {2, 0, 0}, {0, -2, 0}, {0, 2, 0}};
  EXPECT_EQ(kernels::Boxes({{0, 0, 0}, {8, 8, 1}}).swept(kernels::cover(star)).volume(), 12 * 12 - 4 * 4);
}

}  // namespace
}  // namespace weft::stencils
