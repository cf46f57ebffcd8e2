#pragma once

#include <weft/kernels/emit/device/sweeps.hpp>
#include <weft/stencils/lowering/program.hpp>
#include <weft/stencils/running/wavefront.hpp>

namespace weft::gpu {
class Device;
}

namespace weft::stencils {

/// A Schedule with nothing left open, on the inner axes.
struct Plan {
  Tiling tiling{};  ///< on a device, only the depth, and the planes of a chunk as the block's first length
  kernels::Unrolling unrolling{};
  kernels::ThreadShape shape{};  ///< flat on the host

  bool is_for_device() const { return shape.kind != kernels::ThreadShape::Kind::flat; }
  bool operator==(const Plan&) const = default;
};

/// Throws unless a schedule suits the grid.
void check(const Schedule& schedule, const GridState& grid);

/// The least that any rank has. Ranks must agree on the plan, since it says when they communicate.
struct Resources {
  int threads = 0, registers = 0;
  int block_threads = 0, shared_bytes = 0;  ///< of a device; 0 on the host
  bool operator==(const Resources&) const = default;
};
Resources common_resources();

/// Fills in what a schedule leaves open, without timing.
Plan modelled_plan(const Program& program, const OperatorOptions& options, Optimisation level,
                   const Resources& resources);

/// The plan with all that a schedule gives.
Plan overridden(Plan plan, const Schedule& schedule, const GridState& grid);

Schedule schedule_of(const Plan& plan, const GridState& grid);

}  // namespace weft::stencils
