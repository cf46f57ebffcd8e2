#pragma once

#include <weft/tiling/pattern.hpp>
#include <weft/tiling/seeding.hpp>

#include <vector>

namespace weft::tiling {

/// A part of one loop.
struct Piece {
  int loop;
  Range range;
};

/// Loops cut into tiles. The tiles may run one after the other, or at once if each waits for its predecessors.
struct Schedule {
  AdjacencyList<Piece> tiles;
  std::vector<int> lanes;    ///< the tiles of a lane are neighbours, and so best run on one thread
  std::vector<int> colours;  ///< tiles of one colour share no data that either changes, and lower colours come first
  AdjacencyList<int> predecessors;
  int lane_count = 1;

  /// For each loop, what is in no tile, since it has to wait for other ranks.
  std::vector<std::vector<Range>> late;
};

struct TileShape {
  std::int32_t size;  ///< elements of the seed loop
  int lanes;
  Seeding seeding = Seeding::chunks;
};

/// The loop that is cut first: the one that does most through maps.
int seed_loop(const ChainPattern& chain);

/// Sparse split tiling: each tile runs a part of every loop, on data that its earlier parts have left in the cache.
Schedule tile_chain(const ChainPattern& chain, const TileShape& shape);

/// Shares ranges of a chain's only loop between threads. They must start where blocks do.
Schedule split_loop(const ChainPattern& chain, std::span<const Range> ranges, const TileShape& shape);

}  // namespace weft::tiling
