#pragma once

#include <weft/stencils/data/grid_state.hpp>

#include <functional>
#include <span>

namespace weft::stencils {

/// Blocks along the last axis, and lags there, are multiples of this, so that no vector lies in two blocks.
constexpr int widest_vector = 16;
constexpr int in_whole_vectors(int points) { return (points + widest_vector - 1) & -widest_vector; }

struct Tiling {
  int depth = 1;  ///< time steps
  Shift block{};
  int strip = 1;
  bool is_dynamic = false;
  int threads = 1;
  bool operator==(const Tiling&) const = default;
};

/// A sweep among others. It lags behind each earlier one by at least the distance over which they share data.
struct Front {
  Box box;
  Shift lag{};
};

using Visit = std::function<void(std::size_t front, const Box& part, int thread)>;

/// Takes each block through all fronts, moved back by their lags, so that it finds its inputs computed and still in the
/// cache. Columns of blocks run along the first axis, and threads take neighbouring columns one behind the other.
/// Denormal numbers are flushed to zero meanwhile.
void run_wavefront(std::span<const Front> fronts, const Tiling& tiling, const Visit& visit);

}  // namespace weft::stencils
