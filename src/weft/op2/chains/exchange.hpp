#pragma once

#include <weft/op2/chains/call.hpp>
#include <weft/op2/chains/carrier.hpp>

#include <span>
#include <vector>

namespace weft::op2 {

/// What crosses halos round one loop of a chain. Data are known by their numbers.
struct Exchange {
  struct Change {
    int data;
    Access access;
  };
  std::vector<int> updates;      ///< owners send these to their ghosts before the loop, unless those are current
  std::vector<Change> openings;  ///< the ghosts of these start to collect changes with this loop
  std::vector<Change> returns;   ///< the changes to these go to the owners after it
  std::vector<int> changed;      ///< in any way, which leaves their ghosts stale
};

/// Merges exchanges: an update joins an earlier one if its data are ready by then, and loops that reduce into the same
/// Dat one after the other send their sums back once.
std::vector<Exchange> plan_exchanges(std::span<const Call> calls, DataNumbers& numbers);

/// An exchange under way. Its four collective steps are called in order.
class RunningExchange {
 public:
  /// The values are packed on the device, if one is given.
  RunningExchange(const Exchange& exchange, const DataNumbers& numbers, gpu::Device* device)
      : exchange_(exchange),
        numbers_(numbers),
        carrier_(device != nullptr ? device_carrier(*device) : host_carrier()) {}

  void start_updates();
  void finish_updates();
  void start_returns();

  void finish_returns();

 private:
  void start(std::vector<Carrier::Load> loads);

  const Exchange& exchange_;
  const DataNumbers& numbers_;
  std::unique_ptr<Carrier> carrier_;
  bool is_under_way_ = false;
};

}  // namespace weft::op2
