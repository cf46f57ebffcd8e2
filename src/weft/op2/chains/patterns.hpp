#pragma once

#include <weft/op2/chains/exchange.hpp>
#include <weft/tiling/pattern.hpp>

#include <map>
#include <memory>

namespace weft::op2 {

/// How many elements make a block. Coarser blocks make inspection cheaper and runs longer, but must be small beside a
/// tile and beside the mesh's width. A small set, such as a boundary, gets finer ones, since its elements lie far
/// apart.
class Grains {
 public:
  /// `tile_size` may be 0 if it is not known yet.
  Grains(std::span<const Call> loops, std::int32_t tile_size);
  int for_size(std::int32_t elements) const;

 private:
  double largest_loop_ = 1, coarsest_;
};

/// Describes loops to the tiling layer.
class Patterns {
 public:
  Patterns(std::span<const Call> loops, std::span<const Exchange> exchanges, Grains grains, DataNumbers& numbers);
  Patterns(const Patterns&) = delete;
  Patterns& operator=(const Patterns&) = delete;

  tiling::ChainPattern of(std::size_t first, std::size_t count) const {
    return {sets_, arrays_, std::span(loops_).subspan(first, count)};
  }

 private:
  int set_number(const Set& set);
  const tiling::BlockMap* block_map(const Subset& elements, const Map* map);
  tiling::LoopPattern pattern_of(const Call& call, const Exchange& exchange, DataNumbers& numbers);

  Grains grains_;
  std::map<std::uint64_t, int> set_numbers_, map_arrays_;  // by serial
  std::vector<tiling::SetPattern> sets_;
  std::vector<tiling::ArrayPattern> arrays_;  // the numbered data, and then the maps
  std::vector<tiling::LoopPattern> loops_;
  std::vector<std::shared_ptr<const tiling::BlockMap>> block_maps_;
};

}  // namespace weft::op2
