#pragma once

#include <weft/stencils/data/level.hpp>

namespace weft::stencils {

/// Grows a box until it holds all values of some levels in `searched` whose magnitude is above a threshold, and sets
/// the others there to 0. Each rank gives its own part to search. Collective.
Box grown_compute_box(Box box, const Box& searched, std::span<const Level* const> levels, double threshold);

}  // namespace weft::stencils
