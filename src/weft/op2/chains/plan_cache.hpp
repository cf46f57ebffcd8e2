#pragma once

#include <weft/op2/chains/call.hpp>
#include <weft/op2/scheduling.hpp>

#include <span>

namespace weft::op2 {

struct Plan;

/// A chain with its plan, which is made once for all chains that are alike. One exists at a time. Collective.
class PlannedChain {
 public:
  /// Without a `setting` the loops run as they are. With one, they are fused and tiled if the chain `is_marked` by the
  /// user, or has repeated for long enough to repay that.
  PlannedChain(std::span<const Call* const> calls, const Scheduling* setting, bool is_marked);

  void run() const;

  struct Entry;

 private:
  std::span<const Call* const> calls_;
  Entry* entry_;
  Plan* plan_;
};

/// How many plans this rank has made.
std::int64_t plan_count();

}  // namespace weft::op2
