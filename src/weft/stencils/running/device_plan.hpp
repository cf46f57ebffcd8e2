#pragma once

#include <weft/stencils/running/plan.hpp>

namespace weft::stencils {

inline int blocks_for(std::int64_t length, int block) { return static_cast<int>((length + block - 1) / block); }

/// The points that fill the widest load.
int most_lanes(const GridState& grid);

/// Throws unless a schedule suits the grid.
void check(const DeviceSchedule& schedule, const GridState& grid);

/// Fills in what a schedule leaves open, without timing. Throws if the devices cannot run what it gives.
Plan modelled_device_plan(const Program& program, const OperatorOptions& options, Optimisation level,
                          const kernels::DeviceLimits& limits);

/// The plan with all that a schedule gives.
Plan overridden(Plan plan, const DeviceSchedule& schedule, const GridState& grid);

DeviceSchedule device_schedule_of(const Plan& plan, const GridState& grid);

/// Whether a stage runs in blocks of the plan's shape, and not in flat ones.
bool takes_blocks(const Program& program, const Stage& stage);

}  // namespace weft::stencils
