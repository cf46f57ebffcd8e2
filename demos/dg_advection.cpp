// A blob that a rotating flow carries once round, by discontinuous elements with upwind fluxes.
//
//   dg_advection
//   dg_advection --size 64 --degree 3
//
// With the velocity b and the upwind value q* on each facet,  q_t + div(b q) = 0  becomes
//
//   (q_t, v) = (b q, grad(v)) - <b.n q*, v>   on each cell,
//
// which is stepped by the three-stage Runge-Kutta method of Shu and Osher. After one turn the blob is where it began.
#include "parts/command_line.hpp"

#include <weft/weft.hpp>

#include <fmt/core.h>

#include <cmath>
#include <filesystem>

using namespace weft;

int main(int argc, char** argv) {
  const Runtime runtime(argc, argv);

  int size = 32, degree = 2;
  std::string output = "dg_advection_output";
  demos::CommandLine command_line("Carries a blob once round the unit square, and measures the error.");
  command_line.add("--size", size, 1, "Cells along each side");
  command_line.add("--degree", degree, 0, "The degree of the discontinuous elements");
  command_line.add_text("--output", output, "The folder for the results");
  if (const auto status = command_line.parse(argc, argv)) return *status;

  const Mesh mesh = unit_square(size, size);
  const SpatialCoordinate x(mesh);
  const FacetNormal n(mesh);
  const Expr b = as_vector({0.5 - x[1], x[0] - 0.5}), outflow = max_value(dot(b, n), 0);
  const Expr blob = exp(-300 * (pow(x[0] - 0.5, 2) + pow(x[1] - 0.72, 2)));

  const FunctionSpace V(mesh, DG(degree));
  const TestFunction v(V);
  const Function q = Function(V, "q").interpolate(blob), start(V), rate(V);
  const Form transport = q * dot(b, grad(v)) * dx - jump(outflow * q) * jump(v) * dS - outflow * q * v * ds;
  // The mass matrix has a block for each cell, so its incomplete factorisation is exact.
  LinearSolver slope(TrialFunction(V) * v * dx == transport, rate, {.options = "-ksp_type preonly -pc_type bjacobi"});

  constexpr int outputs = 10;
  const int steps_per_output = 2 * size * (degree + 1);
  const Constant dt(2 * pi / (outputs * steps_per_output)), kept(0.0);
  const std::filesystem::path folder = output;
  VtkWriter file(folder / "dg_advection.pvd");
  file.write(0, {q});

  Progress progress("output", outputs);
  for (int step = 1; step <= outputs * steps_per_output; ++step) {
    start.assign(q);
    for (const double share : {0.0, 3.0 / 4, 1.0 / 3}) {
      slope.solve();
      kept.assign(share);
      q.assign(kept * start + (1 - kept) * (q + dt * rate));
    }
    if (step % steps_per_output != 0) continue;
    file.write(step * dt.value(), {q});
    progress.advance(fmt::format("t = {:.3f}, mass {:.8f}", step * dt.value(), assemble_scalar(q * dx)));
  }

  write_png(folder / "dg_advection.png", q);
  const double error = std::sqrt(assemble_scalar(pow(q - blob, 2) * dx) / assemble_scalar(pow(blob, 2) * dx));
  if (runtime.rank() == 0) {
    fmt::print("Relative L2 error {:.4e}. Wrote dg_advection.pvd and dg_advection.png in {}\n", error, output);
  }
}
