// A seismic shot in a layered earth: finite differences in 3D, with a source, receivers and a sponge.
//
//   acoustic
//   acoustic --size 301 --order 12 --compute-box
//   acoustic --write-every 50 --autotune
//   WEFT_DEVICE=cuda acoustic
//
// The pressure u obeys  (u_tt + damping u_t) / speed^2 = laplace(u) + source.  Lengths are in km and times in s. The
// third axis points down, and u is 0 above the surface, where waves reflect. The other five sides absorb them.
#include "parts/command_line.hpp"

#include <weft/stencils.hpp>

#include <fmt/format.h>

#include <chrono>
#include <cmath>
#include <numbers>

using namespace weft::stencils;

namespace {

constexpr double width = 3, depth = 2, sponge = 0.45, slowest = 1.5, fastest = 4;

// Water, sediments over a dipping bed, and rock with a dome.
double speed_at(const Point& x) {
  const double dome = 0.25 * std::exp(-4 * (std::pow(x[0] - 1.8, 2) + std::pow(x[1] - 1.5, 2)));
  return x[2] < 0.35 ? slowest : x[2] < 0.6 + 0.08 * x[0] ? 2.1 : x[2] < 1.3 - dome ? 2.8 : fastest;
}

double ricker(double frequency, double time) {
  const double phase = std::pow(std::numbers::pi * (frequency * time - 1.2), 2);
  return (1 - 2 * phase) * std::exp(-phase);
}

}  // namespace

int main(int argc, char** argv) {
  const weft::Runtime runtime(argc, argv);

  int size = 181, order = 8, write_every = 0;
  double duration = 1.8;
  bool autotune = false, compute_box = false;
  std::string output = "acoustic_output";
  demos::CommandLine command_line("Records a seismic shot over a layered earth.");
  command_line.add("--size", size, 21, "Points along each horizontal axis");
  command_line.add("--order", order, 2, "Order of accuracy in space");
  command_line.add_positive("--duration", duration, "Seconds to record");
  command_line.add("--write-every", write_every, 0, "Steps from one snapshot to the next; 0 for none");
  command_line.add_flag("--autotune", autotune, "Time schedules first, unless an earlier run has");
  command_line.add_flag("--compute-box", compute_box, "Compute only where the wave has arrived");
  command_line.add_text("--output", output, "Folder for the results");
  if (const auto status = command_line.parse(argc, argv)) return *status;

  const double h = width / (size - 1), dt = 0.38 * h / fastest, frequency = slowest / (9 * h);
  const int steps = static_cast<int>(std::ceil(duration / dt));
  const Grid grid({.shape = {size, size, static_cast<int>(std::ceil(depth / h)) + 1},
                   .spacing = {h, h, h},
                   .dtype = Precision::float32});

  const TimeFunction u(grid, "u", {.time_order = 2, .space_order = order});
  const Function speed(grid, "speed");
  speed.interpolate(speed_at);
  // The sponge is an expression of the coordinates, which the operator lifts out of its time loop.
  const auto ramp = [](const Expr& beyond) { return 90 * pow(max(beyond / sponge, 0), 2); };
  const Expr damping = ramp(abs(grid.x() - width / 2) - (width / 2 - sponge)) +
                       ramp(abs(grid.y() - width / 2) - (width / 2 - sponge)) + ramp(grid.z() - (depth - sponge));

  const SparseTimeFunction source(grid, "source", {{1.1, width / 2, 2 * h}}, steps);
  source.assign([&](int step, int) { return ricker(frequency, step * dt) / (h * h * h); });
  std::vector<Point> line(2 * size);
  for (std::size_t k = 0; k < line.size(); ++k)
    line[k] = {sponge + (width - 2 * sponge) * k / (line.size() - 1.0), width / 2, 2 * h};
  const SparseTimeFunction receivers(grid, "receivers", line, steps);

  const Expr residual = (u.dt2() + damping * u.dtc()) / (speed * speed) - u.laplace();
  const Operator shot(
      {Eq(u.forward(), solve(residual, u.forward())), source.inject(u.forward(), source * pow(grid.dt() * speed, 2)),
       receivers.interpolate(u)},
      {.name = "shot", .autotune = autotune, .compute_box = compute_box ? std::optional(1e-7) : std::nullopt});

  const std::filesystem::path folder = output;
  SnapshotFiles files(folder / "acoustic.xdmf");
  ApplyOptions run{.dt = dt};
  if (write_every > 0) run.snapshots.emplace(Snapshots{{u}, write_every, files});
  const auto start = std::chrono::steady_clock::now();
  shot.apply(run);
  const std::vector<double> record = receivers.values();
  const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();

  // The direct wave would outshine the reflections, so the colours span nearly all of the later arrivals only.
  std::vector<double> late(record.begin() + record.size() / 3, record.end());
  for (double& value : late) value = std::abs(value);
  std::ranges::sort(late);
  const double clip = std::max(late[late.size() * 99 / 100], 1e-30);
  write_png(folder / "shot_record.png", receivers, dt,
            {.title = "Shot record: receiver against time, s", .min = -clip, .max = clip});

  double energy = 0;
  for (const double value : record) energy += value * value * dt / receivers.npoint();
  if (runtime.rank() != 0) return 0;
  fmt::print("{} steps on {} points, {} flops each, in {:.2f} s: {:.2f} billion points a second\n", steps, grid.size(),
             shot.flops_per_point(), seconds, 1e-9 * steps * grid.size() / seconds);
  fmt::print("Mean energy of a trace {:.4e}. Wrote shot_record.png{} in {}\n", energy,
             write_every > 0 ? " and acoustic.xdmf" : "", output);
}
