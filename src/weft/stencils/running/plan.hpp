#pragma once

#include <weft/stencils/lowering/program.hpp>
#include <weft/stencils/running/wavefront.hpp>

namespace weft::stencils {

/// A Schedule with nothing left open, on the inner axes.
struct Plan {
  Tiling tiling;
  kernels::Unrolling unrolling;
  bool operator==(const Plan&) const = default;
};

/// Throws unless a schedule suits the grid.
void check(const Schedule& schedule, const GridState& grid);

/// The least that any rank has. Ranks must agree on the plan, since it says when they communicate.
struct Resources {
  int threads = 0, registers = 0;
  bool operator==(const Resources&) const = default;
};
Resources common_resources();

/// Fills in what a schedule leaves open, without timing.
Plan modelled_plan(const Program& program, const Schedule& schedule, Optimisation level, const Resources& resources);

/// The plan with all that a schedule gives.
Plan overridden(Plan plan, const Schedule& schedule, const GridState& grid);

Schedule schedule_of(const Plan& plan, const GridState& grid);

}  // namespace weft::stencils
