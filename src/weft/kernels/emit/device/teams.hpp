#pragma once

#include <weft/kernels/emit/schedule.hpp>

namespace weft::kernels {

/// A kernel as stages whose points are shared out among a team of threads, which waits for all its members after each.
/// The arrays that pass values on take turns in one piece of memory, and so do not all need room at once.
struct TeamSchedule {
  std::vector<Statement> statements;
  /// Where the parameters' arrays start in that memory; -1 for those that need none.
  std::vector<std::int64_t> input_places, output_places;
  std::int64_t values = 0;  ///< its size
  int best_size = 1;        ///< of a team: enough for each line of the widest contraction
};

/// The result points into `kernel`, which holds no matrix product. The parameters that it `reads_in_place` get no
/// array.
TeamSchedule schedule_teams(const Kernel& kernel, const std::vector<bool>& reads_in_place);

}  // namespace weft::kernels
