#pragma once

#include <weft/op2/set.hpp>
#include <weft/tiling/seeding.hpp>

#include <cstdint>
#include <string>
#include <vector>

// When loops run, and in which order their elements do. No choice here changes a result by more than rounding.
// Everything but scheduling() and latest_tiling() is collective.
namespace weft::op2 {

using tiling::Seeding;

enum class Tiling : std::uint8_t {
  automatic,  ///< where a cost model expects a gain, or wherever it can if a size or length is given
  off,
  on,     ///< wherever it can
  tuned,  ///< as timed trials find best, so that rounding may differ from run to run
};

struct Scheduling {
  bool lazy = true;  ///< false, or WEFT_EAGER=1, runs each loop at once and by itself
  bool fusion = true;
  Tiling tiling = Tiling::automatic;
  int tile_size = 0;     ///< elements of the seed loop; 0 leaves it to the cost model
  int chain_length = 0;  ///< loops that are tiled together, after fusion; 0 leaves it to the cost model
  Seeding seeding = Seeding::chunks;

  bool demands_tiles() const { return tiling == Tiling::on || tile_size > 0 || chain_length > 0; }
};

const Scheduling& scheduling();
void set_scheduling(const Scheduling& setting);

/// Runs all queued loops. Results never need this; a stopwatch does.
void complete();

/// Makes one chain of the loops in its scope, and runs it when the scope ends. It is fused and tiled the first time.
/// It also holds plain callables, so what they refer to must stay alive and unchanged until then.
class LoopChain {
 public:
  explicit LoopChain(std::string name = "chain", const Scheduling& setting = scheduling());
  LoopChain(const LoopChain&) = delete;
  LoopChain& operator=(const LoopChain&) = delete;
  ~LoopChain() noexcept(false);

 private:
  std::string name_;
  int exceptions_at_start_;
  bool is_outermost_;
};

/// Where the elements of one loop ran on this rank. Both lists have an entry for each element of its set.
struct TiledLoop {
  static constexpr int outside = -2;  ///< not in the loop's subset
  static constexpr int late = -1;     ///< after all tiles, since it depends on another rank

  std::string name;
  int position;  ///< among the loops that were tiled together
  std::vector<int> tiles, colours;
};

/// The loops over `set` in the latest chain that was tiled; of a long chain, in its first part.
std::vector<TiledLoop> latest_tiling(const Set& set);

}  // namespace weft::op2
