#include <weft/stencils.hpp>

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include <cmath>
#include <numbers>

#include "support/files.hpp"
#include "support/settings.hpp"

// The expected values are Devito's, confirmed with NumPy.
namespace weft::stencils {
namespace {

using std::cos, std::exp, std::sin;

void expect_values(const std::string& problem, const std::string& name, const std::vector<double>& values,
                   const std::vector<int>& shape) {
  static const auto all = nlohmann::json::parse(test::read_text(test::data_file("stencils/expected.json")));
  const nlohmann::json& expected = all.at("cases").at(problem).at(name);
  double squares = 0, total = 0, largest = 0;
  for (const double value : values) {
    squares += value * value;
    total += value;
    largest = std::max(largest, std::abs(value));
  }
  const double l2_norm = expected["l2_norm"], max_abs = expected["max_abs"];
  EXPECT_NEAR(std::sqrt(squares), l2_norm, 1e-11 * l2_norm) << name;
  EXPECT_NEAR(total, expected["sum"], 1e-11 * l2_norm * std::sqrt(values.size())) << name;
  EXPECT_NEAR(largest, max_abs, 1e-11 * max_abs) << name;
  for (const nlohmann::json& point : expected["points"]) {
    std::size_t position = 0;
    for (std::size_t axis = 0; axis < shape.size(); ++axis)
      position = position * shape[axis] + point["index"][axis].get<int>();
    EXPECT_NEAR(values[position], point["value"], 1e-11 * max_abs) << name << point["index"];
  }
}

void expect_values(const std::string& problem, const Function& function) {
  expect_values(problem, function.name(), function.values(), function.grid()->shape());
}

// Each level runs on one thread with the model's schedule, and then on three in small blocks, with the same code.
class ParallelStencilReference : public testing::TestWithParam<std::tuple<Optimisation, int>> {
 protected:
  OperatorOptions options(int dimension) const {
    OperatorOptions chosen{.opt = std::get<0>(GetParam())};
    if (std::get<1>(GetParam()) > 1) chosen.schedule = {.time_tile = 3, .block = std::vector(dimension, 7), .strip = 2};
    return chosen;
  }

  void tutorial(const std::string& problem, const std::vector<double>& spacing, bool with_dxdx) const {
    const Grid grid({.shape = {18, 21, 13}, .spacing = spacing});
    const Function f(grid, "f");
    const TimeFunction u(grid, "u", {.space_order = 4});
    f.interpolate([](const Point& x) { return 0.7 + 0.2 * sin(0.3 * x[0] + 0.1) * cos(0.2 * x[1]) + 0.01 * x[2]; });
    u.interpolate(
        [](const Point& x) { return 0.25 + sin(0.5 * x[0] + 0.3) * cos(0.9 * x[1] - 0.2) * exp(-0.05 * x[2]); });
    Operator({Eq(u.forward(), pow(f, 2) * sin(f) * (u.dy().dy() + (with_dxdx ? u.dx().dx() : 0)))}, options(3))
        .apply(4);
    expect_values(problem, u);
  }

  struct Shot {
    int order, steps;
    double dt, frequency, delay;
    Point source;
    std::vector<Point> receivers;
  };

  void acoustic(const std::string& problem, const Function& v, const Shot& shot) const {
    const Grid& grid = *v.grid();
    const TimeFunction u(grid, "u", {.time_order = 2, .space_order = shot.order});
    const SparseTimeFunction src(grid, "src", {shot.source}, shot.steps), rec(grid, "rec", shot.receivers, shot.steps);
    src.assign([&](int step, int) {
      const double phase = std::pow(std::numbers::pi * shot.frequency * (step * shot.dt - shot.delay), 2);
      return (1 - 2 * phase) * exp(-phase);
    });
    const Operator op({Eq(u.forward(), solve(u.dt2() / (v * v) - u.laplace(), u.forward())),
                       src.inject(u.forward(), src * pow(grid.dt() * v, 2)), rec.interpolate(u)},
                      options(3));
    op.apply({.dt = shot.dt});
    expect_values(problem, u);
    expect_values(problem, "rec", rec.values(), {shot.steps, 3});
  }

 private:
  test::ScopedThreads threads_{std::get<1>(GetParam())};
};

TEST_P(ParallelStencilReference, Tutorial) {
  tutorial("tutorial_dydy", {1.0, 0.8, 1.25}, false);
  tutorial("tutorial_dydy_plus_dxdx", {0.9, 1.1, 1.3}, true);
}

TEST_P(ParallelStencilReference, AcousticOfOrder4) {
  const Function v(Grid({.shape = {25, 23, 21}, .spacing = {10, 12.5, 8}}), "v");
  v.interpolate([](const Point& x) { return 1.5 + 0.004 * x[2] + 0.2 * sin(0.02 * x[0]) * cos(0.015 * x[1]); });
  acoustic("acoustic_3d_order4", v,
           {4, 120, 1.25, 0.025, 40, {123, 131, 70.5}, {{63, 140, 30}, {181.5, 92, 101}, {120, 125, 120}}});
}

TEST_P(ParallelStencilReference, AcousticOfOrder8) {
  const Function v(Grid({.shape = {27, 22, 29}, .spacing = {12, 10, 9}}), "v");
  v.interpolate([](const Point& x) { return 2 + 0.5 * cos(0.01 * x[0] + 0.02 * x[2]) + 0.001 * x[1]; });
  acoustic("acoustic_3d_order8", v,
           {8, 150, 1, 0.03, 35, {149, 97.5, 131}, {{77, 53, 100}, {230.5, 151, 40}, {156, 110, 207}}});
}

TEST_P(ParallelStencilReference, HeatWithFixedBoundary) {
  const Grid grid({.shape = {33, 27}, .spacing = {0.03125, 0.05}});
  const TimeFunction u(grid, "u");
  u.interpolate([](const Point& x) {
    return 1 + x[0] - 0.5 * x[1] + 2 * exp(-30 * (std::pow(x[0] - 0.4, 2) + std::pow(x[1] - 0.7, 2)));
  });
  const Constant alpha(0.5);
  Operator({Eq(u.forward(), solve(Eq(u.dt(), alpha * u.laplace()), u.forward()), grid.interior())}, options(2))
      .apply(60, 0.0005);
  expect_values("heat_2d_dirichlet", u);
}

TEST_P(ParallelStencilReference, StaggeredAcoustic) {
  const Grid grid({.shape = {31, 26}, .spacing = {1, 1.25}});
  const Function kappa(grid, "kappa");
  const TimeFunction p(grid, "p", {.space_order = 4}), vx(grid, "vx", {.space_order = 4, .staggered = {0}}),
      vy(grid, "vy", {.space_order = 4, .staggered = {1}});
  kappa.interpolate([](const Point& x) { return 2 + 0.5 * sin(0.2 * x[0]) * cos(0.15 * x[1]); });
  p.interpolate([](const Point& x) { return exp(-0.08 * (std::pow(x[0] - 13, 2) + std::pow(x[1] - 17, 2))); });
  vx.interpolate([](const Point& x) { return 0.05 * sin(0.2 * x[0] + 0.1 * x[1]); });
  vy.interpolate([](const Point& x) { return 0.03 * cos(0.1 * x[0] - 0.25 * x[1]); });
  const Expr dt = grid.dt(), b = 0.8;
  const Operator op({Eq(vx.forward(), vx - dt * b * p.dx()), Eq(vy.forward(), vy - dt * b * p.dy()),
                     Eq(p.forward(), p - dt * kappa * (vx.forward().dx() + vy.forward().dy()))},
                    options(2));
  op.apply({.time_m = 0, .time_M = 49, .dt = 0.25});
  for (const Function& function : {p, vx, vy}) expect_values("staggered_acoustic_2d", function);
}

INSTANTIATE_TEST_SUITE_P(Levels, ParallelStencilReference,
                         testing::Combine(testing::Values(Optimisation::noop, Optimisation::advanced),
                                          testing::Values(1, 3)));

}  // namespace
}  // namespace weft::stencils
