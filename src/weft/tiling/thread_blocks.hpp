#pragma once

#include <weft/base/adjacency_list.hpp>

#include <cstdint>
#include <span>
#include <vector>

// The plan of one loop on a GPU. Its elements are cut into blocks, which are coloured so that those of one launch
// change no common target. Inside a block, elements that do are coloured again, and take turns.
namespace weft::tiling {

/// What the elements of a loop reach in one set.
struct Reach {
  std::vector<std::int32_t> targets;  ///< with shape (elements, arity)
  int arity;
  std::int32_t set_size;
  int staged_bytes = 0;    ///< of shared memory for each target of a block
  bool conflicts = false;  ///< whether elements with a common target must not run at once

  std::span<const std::int32_t> of(std::int32_t element) const {
    return std::span(targets).subspan(std::size_t{1} * element * arity, arity);
  }
};

struct BlockRequest {
  std::int32_t elements;
  int block_size;        ///< a power of two, which is halved until the staged targets fit
  int shared_bytes = 0;  ///< for those and for the seats, each with `margin` more
  int direct_bytes = 0;  ///< that each element moves besides, and best beside its neighbours in the loop
  int seat_bytes = 0;    ///< of shared memory for each element of a block
  int margin = 0;
};

struct ThreadBlocks {
  int block_size;
  std::vector<int> rooms;  ///< for each reach, no fewer than the targets of any block; 0 if it is not staged

  /// These have shape (blocks, block_size). The first member of a block is an element, and those left over are -1.
  std::vector<std::int32_t> members;
  std::vector<std::uint16_t> turns;

  std::vector<std::int32_t> turn_counts;    ///< of each block
  std::vector<std::int32_t> colour_starts;  ///< the first block of each colour, and then the number of blocks

  std::span<const std::int32_t> block(std::size_t number) const {
    return std::span(members).subspan(number * block_size, block_size);
  }
};

/// Where nothing conflicts or is staged, there is one colour, one turn, and the elements keep their order.
ThreadBlocks plan_thread_blocks(const BlockRequest& request, std::span<const Reach> reaches);

}  // namespace weft::tiling
