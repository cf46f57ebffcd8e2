// A nearly even mixture separates into two phases. The equations are in parts/cahn_hilliard_model.cpp.
//
//   cahn_hilliard
//   cahn_hilliard --mesh plate.msh --steps 100 --dt 2e-5
//   cahn_hilliard --checkpoint-every 10, and later: cahn_hilliard --checkpoint-every 10 --resume --steps 200
//   mpiexec -n 4 cahn_hilliard --size 700 --solver schur -snes_monitor
#include "parts/cahn_hilliard_model.hpp"
#include "parts/cahn_hilliard_solvers.hpp"
#include "parts/command_line.hpp"

#include <weft/weft.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

using namespace weft;
using demos::CahnHilliard;

int main(int argc, char** argv) {
  const Runtime runtime(argc, argv);

  CahnHilliard::Parameters parameters;
  demos::CommonSettings settings{.size = 96, .degree = parameters.degree, .output = "cahn_hilliard_output"};
  int steps = 50, write_every = 1, checkpoint_every = 0, seed = 0;
  bool resume = false;
  std::string solver = "auto";
  demos::CommandLine command_line("Simulates phase separation by the Cahn-Hilliard equation.", settings);
  command_line.add("--steps", steps, 0, "Time steps to take, with those before --resume");
  command_line.add_positive("--dt", parameters.dt, "The length of a time step");
  command_line.add_choice("--solver", solver, {"auto", "lu", "ilu", "schur"},
                          "The linear solver; above dt = 1e-5 it is lu");
  command_line.add("--seed", seed, 0, "Picks the random initial mixture");
  command_line.add("--write-every", write_every, 1, "Time steps between outputs for ParaView");
  command_line.add("--checkpoint-every", checkpoint_every, 0, "Time steps between checkpoints; 0 for none");
  command_line.add_flag("--resume", resume, "Go on from the output folder's checkpoint; repeat that run's options");
  if (const auto status = command_line.parse(argc, argv)) return *status;
  parameters.degree = settings.degree;
  parameters.seed = seed;
  for (const auto choice : {CahnHilliard::Solver::lu, CahnHilliard::Solver::ilu, CahnHilliard::Solver::schur}) {
    if (solver == demos::name_of(choice)) parameters.solver = choice;
  }

  const Mesh mesh = settings.mesh(settings.size);
  CahnHilliard model(mesh, parameters);
  const std::filesystem::path folder = settings.output, checkpoint = folder / "cahn_hilliard.h5";
  if (!resume && world().any(exists(checkpoint))) {
    throw Error(fmt::format("'{}' holds an earlier run: --resume it, delete it, or give another --output",
                            checkpoint.string()));
  }
  const int steps_before = resume ? model.restore(checkpoint) : 0;
  steps = std::max(steps, steps_before);
  VtkWriter series(folder / "cahn_hilliard.pvd", {.append = resume});
  if (!resume) series.write(0, {model.concentration(), model.potential()});

  if (const auto unknowns = model.unknowns(); runtime.rank() == 0) {
    fmt::print("{} unknowns, solved with {}\n", unknowns, demos::name_of(model.solver()));
    if (resume) fmt::print("Resuming after step {}, with {} to go\n", steps_before, steps - steps_before);
  }
  Progress progress("step", steps - steps_before);
  for (int step = steps_before + 1; step <= steps; ++step) {
    const SolveReport report = model.step();
    const auto is_due = [&](int every) { return every > 0 && (step % every == 0 || step == steps); };
    if (is_due(write_every)) series.write(step * parameters.dt, {model.concentration(), model.potential()});
    // An older checkpoint would make the next --resume delete these steps from the series.
    if (is_due(checkpoint_every) || (resume && step == steps)) model.save(checkpoint, step);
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
