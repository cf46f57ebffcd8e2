#pragma once

#include <vector>

namespace weft::stencils {

/// The weights that give a derivative at 0 of the polynomial through some points, which are counted in half cells. They
/// are worked out as exact fractions, and rounded once.
std::vector<double> difference_weights(int order, const std::vector<int>& half_cells);

}  // namespace weft::stencils
