#pragma once

#include <weft/stencils/running/plan.hpp>
#include <weft/stencils/running/steps.hpp>

namespace weft::stencils {

/// The fastest plan near a modelled one that keeps to the schedule in `options`. It comes from the disk cache, or else
/// from timing some steps on copies of what they write. `steps` has the executable of the modelled plan. Collective.
Plan tuned_plan(const Plan& modelled, const Steps& steps, const std::shared_ptr<const Program>& program,
                const OperatorOptions& options, const Resources& resources);

/// How many plans this rank has timed.
std::int64_t tuning_trials();

}  // namespace weft::stencils
