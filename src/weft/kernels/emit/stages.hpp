#pragma once

#include <weft/kernels/emit/schedule.hpp>

namespace weft::kernels {

/// Schedules a kernel that has transforms, as stages that pass arrays on. Each runs as late as it can, neighbours share
/// their outer loops so that arrays shrink to planes and lines, and arrays that are done with are used again.
std::vector<Statement> schedule_stages(const Kernel& kernel);

}  // namespace weft::kernels
