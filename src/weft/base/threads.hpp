#pragma once

#include <functional>

namespace weft {

class Communicator;

/// How each rank runs its loops. Results repeat bit for bit while this and the number of ranks stay the same.
struct Threading {
  int threads = 1;
  int block_size = 0;  ///< elements that a thread takes at a time; 0 lets each loop choose by its work
};

const Threading& threading();
void set_threading(const Threading& setting);

/// Calls `work(0)` to `work(count - 1)`, each on a thread if there are enough. Rethrows what one of them throws.
void on_threads(int count, const std::function<void(int)>& work);

/// Calls `work(thread, team_size)` on at most `count` threads that really run at once, and so may wait for each other.
void on_team(int count, const std::function<void(int, int)>& work);

/// OMP_NUM_THREADS if it is set, and otherwise this rank's share of the cores that it may run on. Collective.
int default_thread_count(const Communicator& ranks);

}  // namespace weft
