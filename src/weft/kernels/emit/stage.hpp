#pragma once

#include <weft/kernels/emit/schedule.hpp>

namespace weft::kernels {

/// One contraction, or pointwise results over the same indices. All that it reads at one value of its loops comes
/// before all that it writes there, so it may work in place.
struct Stage {
  Indices loops;
  std::vector<Node> results;
  std::vector<const Store*> stores;
  std::vector<Node> inputs;  ///< the results of other stages, each once
  std::vector<Statement> body;
};

enum class Sums : std::uint8_t {
  by_lines,   ///< like a transform, from an array of its terms
  by_points,  ///< in a loop that computes its terms too, which then need no array
};

/// Cuts a kernel into stages, which point into it.
std::vector<Stage> find_stages(const Kernel& kernel, Sums sums);

}  // namespace weft::kernels
