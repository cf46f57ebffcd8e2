#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace weft {

/// What the calls of one loop have cost. Times are the slowest rank's; work is that of all ranks together.
struct LoopTiming {
  std::string name;
  std::int64_t calls = 0;
  double seconds = 0;
  double halo_seconds = 0;  ///< the part of `seconds` spent packing, sending and waiting
  double flops = 0;         ///< 0 for a plain callable, whose work is unknown
  double bytes = 0;         ///< if each array that the loop reaches moves once, or twice where it is updated
};

/// Starts recording loops afresh. WEFT_TIMING=1 does this at start-up, and prints the report at the end. Collective.
void start_timing();

/// The loops since then, slowest first, and the same as a table. Collective.
std::vector<LoopTiming> loop_timings();
std::string timing_report();

}  // namespace weft
