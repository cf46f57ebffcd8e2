// A pulse that spreads between reflecting walls: explicit time steps written in forms.
//
//   wave
//   wave --size 1500 --steps 500 --tiles
//   wave --mesh plate.msh --schedule eager
//
// With a lumped mass m = (1, v), a step of  u_tt = div(grad(u))  is
//
//   velocity -= dt (grad(u), grad(v)) / m,   u += dt velocity.
//
// parts/wave_model.cpp has those three lines. Their loops queue up over many steps, and are fused and tiled.
#include "parts/command_line.hpp"
#include "parts/wave_model.hpp"

#include <weft/weft.hpp>

#include <fmt/format.h>

#include <filesystem>

using namespace weft;

namespace {

// A narrow bump beside the centre of the mesh.
Expr pulse(const Mesh& mesh) {
  const SpatialCoordinate x(mesh);
  const double volume = assemble_scalar(1 * dx(mesh));
  const Constant length(std::pow(volume, 1.0 / mesh.dimension()));
  Expr distance_squared = 0;
  for (int axis = 0; axis < mesh.geometric_dimension(); ++axis) {
    const Constant centre(assemble_scalar(x[axis] * dx) / volume);
    distance_squared += pow((x[axis] - centre) / length + 0.2, 2);
  }
  return exp(-400 * distance_squared);
}

}  // namespace

int main(int argc, char** argv) {
  const Runtime runtime(argc, argv);

  demos::CommonSettings settings{.size = 256, .output = "wave_output"};
  int steps = 800, write_every = 100;
  demos::ScheduleSettings schedule;
  demos::CommandLine command_line("Solves the wave equation by explicit steps.", settings);
  command_line.add("--steps", steps, 1, "Time steps, each as long as the mesh allows");
  command_line.add("--write-every", write_every, 1, "Steps from one output to the next");
  schedule.add_to(command_line);
  if (const auto status = command_line.parse(argc, argv)) return *status;
  schedule.apply();

  const Mesh mesh = settings.mesh(settings.size);
  const demos::Wave wave(mesh, pulse(mesh));
  const std::filesystem::path folder = settings.output;
  VtkWriter file(folder / "wave.pvd");
  file.write(0, {wave.displacement()});

  Progress progress("output", (steps - 1) / write_every + 1);
  for (int step = 0; step++ < steps;) {
    wave.step();
    if (step % write_every != 0 && step != steps) continue;
    if (step == steps && schedule.write_tiles)
      write_tiles(folder / "tiles.vtu", mesh.coordinates(), mesh.blocks()[0].nodes);
    file.write(step * wave.time_step(), {wave.displacement()});
    progress.advance(fmt::format("t = {:.4f}, energy {:.10f}", step * wave.time_step(), wave.energy()));
  }

  const bool flat = mesh.geometric_dimension() == 2;
  if (flat) write_png(folder / "wave.png", wave.displacement());
  if (runtime.rank() == 0) fmt::print("Wrote wave.pvd{} in {}\n", flat ? " and wave.png" : "", settings.output);
}
