// The problems of the suite `stencils`, as devito_side.py has them for the peer.
#pragma once

#include <weft/stencils.hpp>

#include <nlohmann/json.hpp>

#include <cmath>

namespace weft::stencils {

/// The same as `waves` in devito_side.py: smooth and rough parts in one product of a factor for each axis.
inline void set_waves(const Function& function, double mean, double height, double phase) {
  const Grid& grid = *function.grid();
  std::array<std::vector<double>, 3> factors{{{1}, {1}, {1}}};
  for (int axis = 0; axis < grid.dimension(); ++axis) {
    factors[axis].resize(grid.shape()[axis]);
    for (int i = 0; double& factor : factors[axis]) {
      factor = 0.7 * std::sin(0.05 * i + phase + axis) + 0.3 * std::cos(1.3 * i + phase);
      ++i;
    }
  }
  static std::vector<double> values;  // kept, since a virtual machine is slow for a while after much memory is freed
  values.clear();
  values.reserve(grid.size());
  for (int i = grid.local_range()[0]; i < grid.local_range()[1]; ++i) {
    for (const double b : factors[1]) {
      for (const double c : factors[2]) values.push_back(mean + height * factors[0][i] * b * c);
    }
  }
  function.assign_local(values);
}

struct BenchmarkProblem {
  explicit BenchmarkProblem(const nlohmann::json& settings)
      : model(settings["model"]),
        steps(settings["steps"]),
        grid({.shape = settings["shape"],
              .spacing = settings["spacing"],
              .dtype = settings["bits"] == 32 ? Precision::float32 : Precision::float64}),
        u(grid, "u", {.time_order = model == "acoustic" || model == "shot" ? 2 : 1, .space_order = settings["order"]}) {
    if (model == "dydy" || model == "dydy_dxdx") tutorial();
    if (model == "acoustic" || model == "shot") acoustic(settings);
    if (model == "heat")
      equations = {Eq(u.forward(), solve(u.dt() - Constant(0.1) * laplacian(settings), u.forward()))};
    if (model == "box") box(settings["order"].get<int>() / 2);
    if (model == "flux") flux();
  }

  const Function& coefficient(const std::string& name, double mean, double height,
                              const FunctionOptions& options = {}) {
    coefficients.emplace_back(grid, name, options);
    set_waves(coefficients.back(), mean, height, static_cast<double>(coefficients.size()) + 1);
    return coefficients.back();
  }

  // A dimension-lifted transposed layout puts the neighbours in a row whole vectors apart. A stencil that reaches so
  // far costs the same, but for that layout's seams and transpositions, and so shows the most that it could gain.
  Expr laplacian(const nlohmann::json& settings) const {
    if (!settings.contains("lifted")) return u.laplace();
    const std::vector<double> half = settings["order"] == 2
                                         ? std::vector<double>{-2, 1}
                                         : std::vector{-205. / 72, 8. / 5, -1. / 5, 8. / 315, -1. / 560};
    const std::size_t lanes = settings["lifted"], middle = (half.size() - 1) * lanes;
    std::vector<double> weights(2 * middle + 1);
    for (std::size_t k = 0; k < half.size(); ++k) weights[middle - k * lanes] = weights[middle + k * lanes] = half[k];
    return u.dx2() + u.dy2() + u.dz2({.weights = weights});
  }

  void tutorial() {
    const Function f = coefficient("f", 0.8, 0.02);
    equations = {Eq(u.forward(), pow(f, 2) * sin(f) * (u.dy().dy() + (model == "dydy" ? 0 : u.dx().dx())))};
  }

  void flux() {
    const Function k = coefficient("k", 0.05, 0.01);
    equations = {Eq(u.forward(), u + (k * u.dx()).dx() + (k * u.dy()).dy() + (k * u.dz()).dz())};
  }

  void acoustic(const nlohmann::json& settings) {
    FunctionOptions storage;
    if (settings.contains("packed")) storage.packing = {settings["packed"], 0.2, 0.4};
    const Function m = coefficient("m", 0.3, 0.1, storage);
    const Expr damping = model == "shot" ? coefficient("damp", 0.002, 0.002) * u.dt() : 0;
    equations = {Eq(u.forward(), solve(m * u.dt2() - laplacian(settings) + damping, u.forward()))};
    if (model != "shot") return;
    const SparseTimeFunction src(grid, "src", {settings["source"].get<Point>()}, steps);
    src.assign([](int step, int) { return 100 * std::sin(0.3 * step); });
    rec.emplace(grid, "rec", settings["receivers"].get<std::vector<Point>>(), steps);
    equations.push_back(src.inject(u.forward(), src * grid.dt() * grid.dt() / m));
    equations.push_back(rec->interpolate(u));
  }

  // No two weights are alike, so that no symmetry saves work.
  void box(int radius) {
    const int side = 2 * radius + 1, count = side * side;
    Expr total = 0;
    for (int k = 0; k < count; ++k) {
      total += (count + k) / (count * (1.5 * count - 0.5)) * u.shift({k / side - radius, k % side - radius});
    }
    equations = {Eq(u.forward(), total)};
  }

  // Setting the coefficients again makes every run lift its invariants, as Devito's does.
  void reset() const {
    set_waves(u, 0, 1, 0);
    if (model == "acoustic" || model == "shot") set_waves(u.past(), 0, 1, 0);
    const std::vector<int> corner(grid.dimension(), 0);
    for (const Function& function : coefficients) function.set(corner, function.at(corner));
  }

  std::string model;
  int steps;
  Grid grid;
  TimeFunction u;
  std::vector<Function> coefficients;
  std::optional<SparseTimeFunction> rec;
  std::vector<Eq> equations;
};

}  // namespace weft::stencils
