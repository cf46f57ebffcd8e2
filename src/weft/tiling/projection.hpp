#pragma once

#include <weft/tiling/colouring.hpp>

namespace weft::tiling {

/// The tile of each block of each loop, where tiles run in the order of the seeds. A block joins the tile that it lies
/// in, or the latest tile that it depends on, so a tile shrinks towards higher colours and grows into lower ones.
/// What depends on another rank gets the number after the last tile's.
std::vector<std::vector<int>> project(const ChainPattern& chain, int seed, const Seeds& seeds);

}  // namespace weft::tiling
