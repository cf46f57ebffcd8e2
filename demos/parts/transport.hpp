#pragma once

#include <weft/weft.hpp>

#include <fmt/format.h>

#include <filesystem>

namespace demos {

constexpr int transport_outputs = 10;

/// Carries the DG function `q` through `duration`, by the strong-stability-preserving Runge-Kutta method of order 3.
/// The linear form `transport` is its rate of change, tested. The ParaView series gets the start and each output.
inline void advect(const weft::Function& q, const weft::Form& transport, double duration, int steps_per_output,
                   const std::filesystem::path& series) {
  using namespace weft;
  const FunctionSpace& V = q.space();
  const Function start(V), rate(V);
  // The mass matrix has a block for each cell, so its incomplete factorisation is exact.
  LinearSolver slope(TrialFunction(V) * TestFunction(V) * dx == transport, rate,
                     {.options = "-ksp_type preonly -pc_type bjacobi"});
  const int steps = transport_outputs * steps_per_output;
  const Constant dt(duration / steps), kept(0.0);
  VtkWriter file(series);
  file.write(0, {q});

  Progress progress("output", transport_outputs);
  for (int step = 1; step <= steps; ++step) {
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
}

}  // namespace demos
