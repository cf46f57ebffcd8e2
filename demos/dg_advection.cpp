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
#include "parts/transport.hpp"

#include <weft/weft.hpp>

#include <fmt/format.h>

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
  const Function q = Function(V, "q").interpolate(blob);
  const Form transport = q * dot(b, grad(v)) * dx - jump(outflow * q) * jump(v) * dS - outflow * q * v * ds;

  const std::filesystem::path folder = output;
  demos::advect(q, transport, 2 * pi, 2 * size * (degree + 1), folder / "dg_advection.pvd");

  write_png(folder / "dg_advection.png", q);
  const double error = std::sqrt(assemble_scalar(pow(q - blob, 2) * dx) / assemble_scalar(pow(blob, 2) * dx));
  if (runtime.rank() == 0) {
    fmt::print("Relative L2 error {:.4e}. Wrote dg_advection.pvd and dg_advection.png in {}\n", error, output);
  }
}
