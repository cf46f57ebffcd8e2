#pragma once

#include <weft/op2/chains/plan.hpp>

namespace weft::op2 {

struct Inspection {
  std::vector<Phases> phases;  ///< of each loop

  struct Group {
    std::size_t first, count;
  };
  std::vector<Group> tiled;
};

/// Cuts loops into tiles, or each by itself into parts for threads and for the overlap with messages. Ranks decide
/// alone, since none of it changes the messages.
Inspection inspect(std::span<const Call> loops, std::span<const Exchange> exchanges, DataNumbers& numbers,
                   const Scheduling& setting);

}  // namespace weft::op2
