#pragma once

#include <weft/gpu/device.hpp>
#include <weft/op2/loop.hpp>
#include <weft/tiling/thread_blocks.hpp>

#include <optional>

namespace weft::op2 {

/// The ways in which a loop reaches some of its data, side by side as the columns of a table. Of each argument only the
/// map and its entry count, and one without a map reaches the element itself.
struct Routes {
  std::vector<const Arg*> args;
  int staged_bytes = 0;  ///< for each target, of all those data
  bool conflicts = false;
};

/// A loop's blocks and all its index data on a device, laid out as block_binding.hpp says.
struct BlockTables {
  struct Reach {
    gpu::Memory targets;
    std::optional<gpu::Memory> places;
    int room;
    bool is_distinct;  ///< whether no element has a target twice
  };
  struct Matrix {
    gpu::Memory row_starts, row_lengths, offsets;
    bool is_distinct;  ///< the same for its columns
  };

  int block_size;
  std::vector<std::int32_t> colour_starts;
  std::optional<gpu::Memory> members, turns, turn_counts;
  std::vector<Reach> reaches;
  std::vector<Matrix> matrices;  ///< for each argument that is one
};

/// Loops with the same elements and routes share them, whatever their data. They are freed with the newest of the
/// loop's set, subset, maps and sparsities.
const BlockTables& block_tables(gpu::Device& device, const Loop& loop, const std::vector<Routes>& routes,
                                const tiling::BlockRequest& request);

}  // namespace weft::op2
