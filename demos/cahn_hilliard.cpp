// A nearly even mixture separates into two phases. The equations are in parts/cahn_hilliard_model.cpp.
//
//   cahn_hilliard
//   cahn_hilliard --mesh plate.msh --steps 100 --dt 2e-5
//   mpiexec -n 4 cahn_hilliard --size 700 --solver schur -snes_monitor
#include "parts/cahn_hilliard_model.hpp"
#include "parts/cahn_hilliard_solvers.hpp"
#include "parts/command_line.hpp"

#include <weft/weft.hpp>

#include <fmt/core.h>

#include <filesystem>

using namespace weft;
using demos::CahnHilliard;

int main(int argc, char** argv) {
  const Runtime runtime(argc, argv);

  CahnHilliard::Parameters parameters;
  demos::CommonSettings settings{.size = 96, .degree = parameters.degree, .output = "cahn_hilliard_output"};
  int steps = 50, write_every = 1, seed = 0;
  std::string solver = "auto";
  demos::CommandLine command_line("Simulates phase separation by the Cahn-Hilliard equation.", settings);
  command_line.add("--steps", steps, 0, "Time steps to take");
  command_line.add_positive("--dt", parameters.dt, "The length of a time step");
  command_line.add_choice("--solver", solver, {"auto", "lu", "ilu", "schur"},
                          "The linear solver; above dt = 1e-5 it is lu");
  command_line.add("--seed", seed, 0, "Picks the random initial mixture");
  command_line.add("--write-every", write_every, 1, "Time steps between outputs for ParaView");
  if (const auto status = command_line.parse(argc, argv)) return *status;
  parameters.degree = settings.degree;
  parameters.seed = seed;
  for (const auto choice : {CahnHilliard::Solver::lu, CahnHilliard::Solver::ilu, CahnHilliard::Solver::schur}) {
    if (solver == demos::name_of(choice)) parameters.solver = choice;
  }

  const Mesh mesh = settings.mesh(settings.size);
  CahnHilliard model(mesh, parameters);
  const std::filesystem::path folder = settings.output;
  VtkWriter series(folder / "cahn_hilliard.pvd");
  series.write(0, {model.concentration(), model.potential()});

  if (const auto unknowns = model.unknowns(); runtime.rank() == 0) {
    fmt::print("{} unknowns, solved with {}\n", unknowns, demos::name_of(model.solver()));
  }
  Progress progress("step", steps);
  for (int step = 1; step <= steps; ++step) {
    const SolveReport report = model.step();
    if (step % write_every == 0 || step == steps) {
      series.write(step * parameters.dt, {model.concentration(), model.potential()});
    }
    const double mass = model.mass(), energy = model.energy();
    progress.advance(fmt::format("energy {:.8f}, mass {:.8f}, {} Newton and {} linear iterations", energy, mass,
                                 report.newton_iterations, report.linear_iterations));
  }

  const bool flat = mesh.geometric_dimension() == 2;
  const std::string title = fmt::format("concentration at t = {:.4g}", steps * parameters.dt);
  if (flat) write_png(folder / "cahn_hilliard.png", model.concentration(), {.title = title});
  if (runtime.rank() == 0) {
    fmt::print("Wrote cahn_hilliard.pvd{} in {}\n", flat ? " and cahn_hilliard.png" : "", settings.output);
  }
}
