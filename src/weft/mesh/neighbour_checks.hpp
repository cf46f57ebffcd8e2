#pragma once

#include <weft/mesh/part.hpp>

namespace weft::meshing {

/// Throws if two cells that fill their space lie on the same side of a facet that they share, or if a triangle of one
/// meets half a quadrilateral of another. The part must be all on one rank. Collective.
void check_neighbours(const Part& part);

}  // namespace weft::meshing
