#pragma once

#include <weft/op2/chains/call.hpp>

#include <optional>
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
  RunningExchange(const Exchange& exchange, const DataNumbers& numbers) : exchange_(exchange), numbers_(numbers) {}

  void start_updates();
  void finish_updates();
  void start_returns();
  /// Owners apply the changes in rank order.
  void finish_returns();

 private:
  const Exchange& exchange_;
  const DataNumbers& numbers_;
  std::vector<Storage*> stale_;
  std::optional<Transfer> transfer_;
  std::vector<std::byte> old_mirrors_;  // of the data that are written, which tells what other ranks have changed
};

}  // namespace weft::op2
