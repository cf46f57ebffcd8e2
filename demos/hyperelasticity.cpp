// A strip of rubber that is rolled into a half circle, in plane strain.
//
//   hyperelasticity
//   hyperelasticity --size 8 --steps 12 -snes_monitor
//
// The material is neo-Hookean and incompressible. With F = I + grad(u), the displacement u and the pressure p make
//
//   integral of  (F : F - 2) / 2 - p (det(F) - 1)
//
// stationary. The long faces are free, and the ends are moved as in Rivlin's exact solution for flexure, in which the
// fibre at the height y becomes an arc of the radius  sqrt(inner^2 + 2 y / curvature).
#include "parts/command_line.hpp"

#include <weft/weft.hpp>

#include <fmt/format.h>

#include <cmath>
#include <filesystem>

using namespace weft;

namespace {

constexpr int slenderness = 8;
constexpr double thickness = 1.0 / slenderness;  // of a strip of length 1

// Both faces are free of stress if the product of their stretches is 1.
double inner_radius(double curvature) {
  const double spread = thickness * curvature;
  return std::sqrt(std::hypot(spread, 1) - spread) / curvature;
}

double exact_energy(double curvature) {
  const double spread = thickness * curvature;
  return (thickness * std::hypot(spread, 1) + std::asinh(spread) / curvature) / 2 - thickness;
}

}  // namespace

int main(int argc, char** argv) {
  const Runtime runtime(argc, argv);

  int size = 4, steps = 8;
  std::string output = "hyperelasticity_output";
  demos::CommandLine command_line("Rolls up a rubber strip, and compares it with the exact solution.");
  command_line.add("--size", size, 1, "Cells across the strip");
  command_line.add("--steps", steps, 1, "Load steps");
  command_line.add_text("--output", output, "The folder for the results");
  if (const auto status = command_line.parse(argc, argv)) return *status;

  const Mesh mesh = rectangle(std::int64_t{slenderness} * size, size, {0, 0}, {1, thickness});
  const auto [x, y] = split<2>(SpatialCoordinate(mesh));
  const Constant curvature(1.0), inside(1.0);
  const Expr radius = sqrt(inside * inside + 2 * y / curvature);
  const Expr exact = as_vector({radius * sin(curvature * x) - x, radius * cos(curvature * x) - inside - y});

  const FunctionSpace W(mesh, Lagrange(2, {2}) * Lagrange(1));
  const Function w(W);
  const auto [u, p] = split<2>(w);
  const Expr F = Identity(2) + grad(u);
  const Form energy = (inner(F, F) - 2) / 2 * dx;
  NonlinearSolver solver(derivative(energy - p * (det(F) - 1) * dx, w), w,
                         {.bcs = {DirichletBC(W.sub(0), exact, {"left", "right"})}});
  w.sub(1).assign(1);  // the pressure at which the straight strip is free of stress

  VtkWriter writer(std::filesystem::path(output) / "hyperelasticity.pvd");
  Progress progress("step", steps);
  for (int step = 1; step <= steps; ++step) {
    curvature.assign(pi * step / steps);
    inside.assign(inner_radius(curvature.value()));
    const int iterations = solver.solve().newton_iterations;
    writer.write(curvature.value(), {w.sub(0).named("displacement"), w.sub(1).named("pressure")});
    progress.advance(fmt::format("{} Newton iterations, L2 error {:.2e}, energy {:.5e}, exact {:.5e}", iterations,
                                 errornorm(exact, u), assemble_scalar(energy), exact_energy(curvature.value())));
  }
  write_png(std::filesystem::path(output) / "hyperelasticity.png", w.sub(1).named("pressure"));
  if (runtime.rank() == 0) fmt::print("Wrote hyperelasticity.pvd and hyperelasticity.png in {}\n", output);
}
