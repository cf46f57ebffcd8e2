// Two jets that collide in a square, solved with a field split whose iterations do not grow with the mesh.
//
//   stokes
//   stokes --size 256 --steps 4 -ksp_monitor
//
// Find u and p with  -div(grad(u)) + grad(p) = 0  and  div(u) = 0,  where u is given on the whole boundary. That leaves
// the level of p open, so the constants are a null space. With Taylor-Hood elements the errors of u and p in L2 fall as
// h^3 and h^2.
#include "parts/command_line.hpp"

#include <weft/weft.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <filesystem>

using namespace weft;

namespace {

// One multigrid cycle stands for the viscous block, and the pressure's mass matrix for the Schur complement.
constexpr const char* field_split =
    "-pc_type fieldsplit -pc_fieldsplit_type schur -pc_fieldsplit_schur_fact_type upper -ksp_gmres_restart 100 "
    "-fieldsplit_0_ksp_type preonly -fieldsplit_0_pc_type hypre "
    "-fieldsplit_1_ksp_type preonly -fieldsplit_1_pc_type sor -ksp_rtol 1e-12";

struct Flow {
  Function solution;
  int cells, iterations;
  double velocity_error, pressure_error;
};

Flow solve_stokes(int cells) {
  const Mesh mesh = rectangle(cells, cells, {-1, -1}, {1, 1});
  const auto [x, y] = split<2>(SpatialCoordinate(mesh));
  const Expr velocity = as_vector({20 * x * pow(y, 3), 5 * pow(x, 4) - 5 * pow(y, 4)});
  const Expr pressure = 60 * x * x * y - 20 * pow(y, 3);

  const FunctionSpace W(mesh, Lagrange(2, {2}) * Lagrange(1));
  const auto [u, p] = split<2>(TrialFunction(W));
  const auto [v, q] = split<2>(TestFunction(W));
  const Form a = (inner(grad(u), grad(v)) - p * div(v) - q * div(u)) * dx;

  const Function w(W);
  const SolveReport report = solve(a == 0 * q * dx, w,
                                   {.bcs = {DirichletBC(W.sub(0), velocity, "on_boundary")},
                                    .options = field_split,
                                    .preconditioner_form = a - p * q * dx,
                                    .nullspace = constant_modes(W.sub(1))});
  return {w, cells, report.linear_iterations, errornorm(velocity, w.sub(0)), errornorm(pressure, w.sub(1))};
}

}  // namespace

int main(int argc, char** argv) {
  const Runtime runtime(argc, argv);

  int size = 64, steps = 3;
  std::string output = "stokes_output";
  demos::CommandLine command_line("Solves for an enclosed Stokes flow, and measures the errors.");
  command_line.add("--size", size, 2, "Cells along each side of the square");
  command_line.add("--steps", steps, 1, "Meshes to solve on, each twice as fine, ending at --size");
  command_line.add_text("--output", output, "The folder for the results");
  if (const auto status = command_line.parse(argc, argv)) return *status;
  steps = std::min<int>(steps, std::bit_width<unsigned>(size / 2));

  std::optional<Flow> latest;
  Progress progress("mesh", steps);
  for (int halvings = steps - 1; halvings >= 0; --halvings) {
    const Flow flow = solve_stokes(size >> halvings);
    std::string line =
        fmt::format("{} unknowns, {} iterations, L2 errors {:.3e} and {:.3e}", flow.solution.space().dim(),
                    flow.iterations, flow.velocity_error, flow.pressure_error);
    if (latest) {
      const double refinement = std::log(1.0 * flow.cells / latest->cells);
      line +=
          fmt::format(", orders {:.2f} and {:.2f}", std::log(latest->velocity_error / flow.velocity_error) / refinement,
                      std::log(latest->pressure_error / flow.pressure_error) / refinement);
    }
    progress.advance(line);
    latest = flow;
  }

  const std::filesystem::path folder = output;
  const Function velocity = latest->solution.sub(0).named("velocity");
  VtkWriter(folder / "stokes.pvd").write(0, {velocity, latest->solution.sub(1).named("pressure")});
  write_png(folder / "stokes.png", velocity);
  if (runtime.rank() == 0) fmt::print("Wrote stokes.pvd and stokes.png in {}\n", output);
}
