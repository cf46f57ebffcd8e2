// Inviscid flow round an airfoil by finite volumes: parallel loops with no forms.
//
//   airfoil
//   airfoil --size 600 --iterations 200 --tiles
//   airfoil --mesh new_grid.dat --schedule eager
//
// Each iteration takes two passes, in which every cell finds its own time step, the edges exchange fluxes, and the
// cells take their steps. parts/airfoil_kernels.hpp has the physics, and parts/airfoil_model.hpp the loops.
#include "parts/airfoil_model.hpp"
#include "parts/command_line.hpp"

#include <weft/base/progress.hpp>
#include <weft/io/write_vtu.hpp>

#include <fmt/format.h>

#include <algorithm>

using namespace weft;

int main(int argc, char** argv) {
  const Runtime runtime(argc, argv);

  int rings = 100, iterations = 1000;
  bool keep_order = false;
  std::string mesh_file, output = "airfoil_output";
  demos::ScheduleSettings schedule;
  demos::CommandLine command_line("Solves the Euler equations round an airfoil.");
  command_line.add_text("--mesh", mesh_file, "A mesh in the format of OP2's Airfoil, in place of the generated one");
  command_line.add("--size", rings, 2, "Rings of cells in the generated mesh, which has twice as many round each");
  command_line.exclude("--mesh", "--size");
  command_line.add("--iterations", iterations, 1, "How many to take");
  command_line.add_flag("--keep-order", keep_order, "On one rank, do not renumber the mesh");
  command_line.add_text("--output", output, "The folder for the results");
  schedule.add_to(command_line);
  if (const auto status = command_line.parse(argc, argv)) return *status;
  schedule.apply();

  demos::AirfoilMesh mesh;
  world().fail_together([&] {
    if (runtime.rank() == 0)
      mesh = mesh_file.empty() ? demos::joukowski_mesh(rings) : demos::read_airfoil_mesh(mesh_file);
  });
  const demos::Airfoil flow = demos::Airfoil::on(std::move(mesh), keep_order);

  // The loops of many iterations queue up, and run as a few long chains when the residual is read.
  constexpr int report_every = 100;
  Progress progress("report", (iterations - 1) / report_every + 1);
  for (int iteration = 0; iteration++ < iterations;) {
    flow.iterate();
    if (iteration % report_every != 0 && iteration != iterations) continue;
    if (!std::isfinite(flow.rms()))
      throw Error(fmt::format("the flow has blown up by iteration {}; check the mesh", iteration));
    progress.advance(fmt::format("iteration {}, rms {:.12e}", iteration, flow.rms()));
  }

  const std::filesystem::path folder = output;
  if (schedule.write_tiles) write_tiles(folder / "tiles.vtu", flow.x, flow.cell_nodes);
  const op2::Dat<double> pressure(flow.q.set(), 1, "pressure"), velocity(flow.q.set(), 3, "velocity");
  const op2::Kernel observe("observe", [](auto q, auto p, auto v) {
    const auto gas = demos::euler::gas_in(q);
    p[0] = gas.pressure;
    v[0] = gas.u;
    v[1] = gas.v;
  });
  op2::par_loop(observe, flow.q.set(), op2::read(flow.q), op2::write(pressure), op2::write(velocity));
  write_vtu(folder / "airfoil.vtu", flow.x, flow.cell_nodes, {pressure, velocity, flow.q});
  if (runtime.rank() == 0)
    fmt::print("Wrote airfoil.vtu{} in {}\n", schedule.write_tiles ? " and tiles.vtu" : "", output);
}
