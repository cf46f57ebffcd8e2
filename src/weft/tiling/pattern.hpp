#pragma once

#include <weft/base/adjacency_list.hpp>

#include <cstdint>
#include <span>
#include <vector>

// What loops touch, as the inspector sees it. It works on blocks of `grain` consecutive elements and not on single
// ones. That makes it cheap, and leaves each tile with runs of elements that need no index lists and fill vectors.
namespace weft::tiling {

/// Consecutive positions of a loop's elements.
struct Range {
  std::int32_t begin, end;
};

/// How a set is cut into blocks. Ghosts get blocks of their own, after the owned elements'.
struct Blocking {
  std::int32_t owned, ghosts;
  int grain;  ///< a power of two

  std::int32_t blocks_for(std::int32_t elements) const { return (std::int64_t{elements} + grain - 1) / grain; }
  std::int32_t owned_blocks() const { return blocks_for(owned); }
  std::int32_t blocks() const { return owned_blocks() + blocks_for(ghosts); }
};

/// For each block of a loop's positions, the blocks of a set that it reaches.
using BlockMap = AdjacencyList<std::int32_t>;

struct SetPattern {
  Blocking blocking;
  std::span<const std::int32_t> mirrors;  ///< the owned elements that other ranks hold copies of
};

struct ArrayPattern {
  int set;
  double element_bytes;
};

struct Touch {
  int array;
  const BlockMap* map;  ///< null where each block reaches the block of its own number
  bool writes;
  bool only_adds = false;  ///< so that it need not wait for others that only add
  bool operator==(const Touch&) const = default;

  template <class Visit>
  void for_each_target(std::int32_t block, const Visit& visit) const {
    if (map == nullptr) return visit(block);
    for (const std::int32_t target : (*map)[block]) visit(target);
  }
};

struct LoopPattern {
  std::int32_t size;
  int grain;  ///< that of its set, unless it visits a subset
  int set;
  const BlockMap* subset;  ///< to the blocks of `set`, unless the loop visits all of it
  std::vector<Touch> touches;
  std::vector<int> sent_before;     ///< arrays whose mirrors go to other ranks before this loop
  std::vector<int> received_after;  ///< arrays whose mirrors other ranks change after it
  double element_seconds;           ///< while its data are in the cache
  bool operator==(const LoopPattern&) const = default;

  std::int32_t blocks() const { return Blocking{size, 0, grain}.blocks(); }

  template <class Visit>
  void for_each_target(const Touch& touch, Range range, const Visit& visit) const {
    for (std::int32_t block = range.begin / grain, last = (range.end - 1) / grain; block <= last; ++block) {
      touch.for_each_target(block, visit);
    }
  }
};

struct ChainPattern {
  std::span<const SetPattern> sets;
  std::span<const ArrayPattern> arrays;
  std::span<const LoopPattern> loops;

  const SetPattern& set_of(int array) const { return sets[arrays[array].set]; }

  /// `value` for each block of each array that some loop changes, or of each that any touches.
  template <class T>
  std::vector<std::vector<T>> per_block(const T& value, bool changed_only) const {
    std::vector<std::vector<T>> values(arrays.size());
    for (const LoopPattern& loop : loops) {
      for (const Touch& touch : loop.touches) {
        if (touch.writes || !changed_only) values[touch.array].resize(set_of(touch.array).blocking.blocks(), value);
      }
    }
    return values;
  }
};

}  // namespace weft::tiling
