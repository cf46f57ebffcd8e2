// The Helmholtz equation, measured against a solution that is known on any mesh.
//
//   helmholtz
//   helmholtz --degree 3 --size 32 --steps 4
//   helmholtz --mesh plate.msh -pc_type gamg -ksp_monitor
//
// Find u with  -div(grad(u)) + u = f  in the domain and  grad(u).n = g  on its boundary. Multiplying by a test
// function v and integrating by parts gives
//
//   (grad(u), grad(v)) + (u, v) = (f, v) + <g, v>.
//
// Here f and g are made from a product of cosines. With elements of degree k, the error falls as h^(k+1).
#include "parts/command_line.hpp"

#include <weft/weft.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <filesystem>

using namespace weft;

namespace {

// The longest side of the box around a mesh.
double extent(const Mesh& mesh) {
  const auto coordinates = mesh.coordinates().read();
  double longest = 0;
  for (int axis = 0; axis < mesh.geometric_dimension(); ++axis) {
    double low = HUGE_VAL, high = -HUGE_VAL;
    for (std::size_t i = axis; i < coordinates.size(); i += mesh.geometric_dimension()) {
      low = std::min(low, coordinates[i]);
      high = std::max(high, coordinates[i]);
    }
    low = world().min(low);
    longest = std::max(longest, world().max(high) - low);
  }
  return longest;
}

struct Result {
  Function solution;
  double error;
  int iterations;
};

Result solve_helmholtz(const Mesh& mesh, int degree) {
  const SpatialCoordinate x(mesh);
  const Constant wave_number(2 * pi / extent(mesh));
  Expr exact = 1;
  for (int axis = 0; axis < mesh.geometric_dimension(); ++axis) exact *= cos(wave_number * x[axis]);
  const Expr f = -div(grad(exact)) + exact;
  const Expr g = dot(grad(exact), FacetNormal(mesh));

  const FunctionSpace V(mesh, Lagrange(degree));
  const TrialFunction u(V);
  const TestFunction v(V);
  const Form a = (dot(grad(u), grad(v)) + u * v) * dx;
  const Form L = f * v * dx + g * v * ds;

  const Function uh(V, "u");
  const SolveReport report = solve(a == L, uh, {.options = "-ksp_type cg -pc_type hypre -ksp_rtol 1e-12"});
  return {uh, std::sqrt(assemble_scalar(pow(uh - exact, 2) * dx)), report.linear_iterations};
}

}  // namespace

int main(int argc, char** argv) {
  const Runtime runtime(argc, argv);

  demos::CommonSettings settings{.size = 64, .degree = 2, .output = "helmholtz_output"};
  int steps = 3;
  demos::CommandLine command_line("Solves -div(grad(u)) + u = f, and measures the error.", settings);
  command_line.add("--steps", steps, 1, "Squares or cubes to solve on, each twice as fine, ending at --size");
  if (const auto status = command_line.parse(argc, argv)) return *status;
  steps = settings.mesh_file.empty() ? std::min<int>(steps, std::bit_width<unsigned>(settings.size)) : 1;

  std::optional<Result> latest;
  Progress progress("mesh", steps);
  for (int halvings = steps - 1; halvings >= 0; --halvings) {
    const int cells = settings.size >> halvings, coarser = cells / 2;
    const Result result = solve_helmholtz(settings.mesh(cells), settings.degree);
    std::string line = fmt::format("{} unknowns, {} iterations, L2 error {:.4e}", result.solution.space().dim(),
                                   result.iterations, result.error);
    if (latest)
      line += fmt::format(", order {:.2f}", std::log(latest->error / result.error) / std::log(1.0 * cells / coarser));
    progress.advance(line);
    latest = result;
  }

  const std::filesystem::path folder = settings.output;
  VtkWriter(folder / "helmholtz.pvd").write(0, {latest->solution});
  const bool flat = latest->solution.space().mesh().geometric_dimension() == 2;
  if (flat) write_png(folder / "helmholtz.png", latest->solution);
  if (runtime.rank() == 0)
    fmt::print("Wrote helmholtz.pvd{} in {}\n", flat ? " and helmholtz.png" : "", settings.output);
}
