#pragma once

#include <weft/op2/chains/exchange.hpp>
#include <weft/op2/chains/reduction.hpp>
#include <weft/op2/chains/tiling_record.hpp>
#include <weft/op2/ir_kernel_state.hpp>
#include <weft/op2/scheduling.hpp>
#include <weft/op2/timing.hpp>
#include <weft/tiling/schedule.hpp>

#include <optional>
#include <vector>

namespace weft::op2 {

/// What runs while ghosts are on their way in, once they are there, and while they are on their way back. The pieces
/// count loops from this one: if it is the first of some that are tiled together, `before` has all their tiles.
struct Phases {
  std::shared_ptr<const tiling::Schedule> before, border, after;  ///< null where there is nothing
};

class DeviceLoop;

/// One loop of a plan, perhaps fused from several calls.
struct Step {
  struct Slot {
    int position;  ///< among the pointers
    int data;
  };
  struct Reduction {
    int data;
    PartialResults partials;
  };

  std::optional<Compiled> compiled;
  std::shared_ptr<const DeviceLoop> on_device;  ///< in the place of that, and of pointers, reductions and phases
  int call;                                     ///< whose body runs if nothing is compiled

  std::vector<std::vector<void*>> pointers;  ///< for each lane
  std::vector<Slot> slots;                   ///< the pointers that each run sets
  std::vector<Reduction> reductions;

  Exchange exchange;
  Phases phases;
  LoopTiming timing;
};

/// How to run any chain that has the same calls, with the same pattern of shared data. It keeps no set, map or data
/// alive.
struct Plan {
  std::vector<Step> steps;
  std::shared_ptr<const TilingRecord> tiling;
  gpu::Device* device;  ///< with one, nothing is tiled
};

/// `setting` is followed as it stands, but for `Tiling::tuned`. Collective, unless it can take the compiled kernels of
/// a `sibling` that has followed the same setting.
Plan make_plan(std::span<const Call* const> calls, DataNumbers& numbers, const Scheduling& setting,
               const Plan* sibling);

/// Collective.
void execute(Plan& plan, std::span<const Call* const> calls, const DataNumbers& numbers);

}  // namespace weft::op2
