#pragma once

#include <weft/tiling/schedule.hpp>

// Estimates for a typical core. They use no timing and no facts about this machine, so that what they decide, and with
// it the order of sums, is the same in every run.
namespace weft::tiling {

/// Whether a chain's data are too large to stay in the cache from one loop to the next, and in an order that has
/// locality.
bool is_worth_inspecting(const ChainPattern& chain);

/// Elements of the seed loop whose data fill the part of the cache that is closest to a core.
std::int32_t fitting_tile_size(const ChainPattern& chain);

/// The time of one loop after the other, on `lanes` threads.
double untiled_seconds(const ChainPattern& chain, int lanes);

/// The same by tiles, from a simulation of the cache and of the threads' waits.
double tiled_seconds(const ChainPattern& chain, const Schedule& schedule);

}  // namespace weft::tiling
