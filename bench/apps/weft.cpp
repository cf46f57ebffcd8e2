// One whole program of the apps suite, given as JSON. The clock starts once MPI and PETSc are up.
#include <weft/weft.hpp>

#include <nlohmann/json.hpp>

#include <cmath>
#include <iostream>

#include "measure.hpp"
#include "parts/cahn_hilliard_model.hpp"

using namespace weft;
using nlohmann::json;

namespace {

json poisson(const json& spec) {
  const bench::Stopwatch clock;
  const int n = spec["divisions"];
  const Mesh mesh = spec["dimension"] == 2 ? unit_square(n, n) : unit_cube(n, n, n);
  const FunctionSpace V(mesh, Lagrange(1));
  const TrialFunction u(V);
  const TestFunction v(V);
  const SpatialCoordinate x(mesh);
  const Function solution(V);
  sparsity_of(V, V, Coupling::cells);
  const double setup_seconds = clock.seconds();

  const SolveReport report = solve(inner(grad(u), grad(v)) * dx == (1 + x[0] * x[1]) * v * dx, solution,
                                   {.bcs = {DirichletBC(V, 0, "on_boundary")}, .options = spec["options"]});
  const double seconds = clock.seconds();
  return {{"seconds", seconds},
          {"setup_seconds", setup_seconds},
          {"iterations", report.linear_iterations},
          {"value", assemble_scalar(solution * dx)}};
}

// A cube that is clamped on one side and sags under its weight. Poisson's ratio is 0.3.
json elasticity(const json& spec) {
  set_optimisation(spec["optimisation"] == "noop" ? Optimisation::noop : Optimisation::advanced);
  const int n = spec["divisions"];
  const FunctionSpace V(unit_cube(n, n, n), Lagrange(2, {3}));
  const TrialFunction u(V);
  const TestFunction v(V);
  const Form a = (2 * inner(sym(grad(u)), sym(grad(v))) + 1.5 * div(u) * div(v)) * dx, L = -v[2] * dx;
  const DirichletBC clamp(V, 0, 1);
  const Function solution(V);
  if (spec["assembly_only"]) {
    const Matrix matrix(a);
    return {{"seconds", bench::median_seconds([&] { assemble_matrix(a, matrix); })}};
  }

  const bench::Stopwatch clock;
  const SolveReport report =
      solve(a == L, solution, {.bcs = {clamp}, .options = spec["options"], .near_nullspace = rigid_body_modes(V)});
  const double seconds = clock.seconds();
  return {{"seconds", seconds},
          {"iterations", report.linear_iterations},
          {"residual", report.residual / report.initial_residual},
          {"value", assemble_scalar(solution[2] * dx)}};
}

json read_gmsh(const json& spec) {
  const bench::Stopwatch clock;
  const Mesh mesh = read_mesh(spec["file"].get<std::string>());
  const double seconds = clock.seconds();
  return {
      {"seconds", seconds}, {"cells", mesh.blocks()[0].cells.global_size()}, {"value", assemble_scalar(1 * dx(mesh))}};
}

// Noise that the peer can reproduce from a vertex's position.
double initial_concentration(const Point& x, int divisions) {
  const std::uint64_t i = std::lround(x[0] * divisions), j = std::lround(x[1] * divisions);
  const auto hash = static_cast<std::uint32_t>((i * 73'856'093 ^ j * 19'349'663) * 2'654'435'761);
  return 0.63 + 0.02 * (0.5 - std::ldexp(hash, -32));
}

json cahn_hilliard(const json& spec) {
  const bench::Stopwatch clock;
  const int n = spec["divisions"];
  demos::CahnHilliard::Parameters parameters;
  if (spec["equal_options"]) parameters = {.solver = demos::CahnHilliard::Solver::lu, .options = spec["options"]};
  demos::CahnHilliard model(unit_square(n, n), parameters);
  model.concentration().interpolate([n](const Point& x) { return initial_concentration(x, n); });
  int iterations = 0;
  for (int step = 0; step < spec["steps"]; ++step) iterations += model.step().newton_iterations;
  const double seconds = clock.seconds();
  return {{"seconds", seconds},
          {"iterations", iterations},
          {"value", model.energy()},
          {"probe", model.concentration().at({0.3, 0.6})[0]}};
}

}  // namespace

int main(int argc, char** argv) {
  const json spec = json::parse(argv[argc - 1]);
  const Runtime runtime(--argc, argv);
  json result = spec["program"] == "poisson"      ? poisson(spec)
                : spec["program"] == "elasticity" ? elasticity(spec)
                : spec["program"] == "read"       ? read_gmsh(spec)
                                                  : cahn_hilliard(spec);
  result["megabytes"] = bench::peak_megabytes();
  std::cout << result << '\n';
}
