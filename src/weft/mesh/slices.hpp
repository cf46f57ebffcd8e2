#pragma once

#include <weft/mesh/part.hpp>

namespace weft::meshing {

/// Gives all ranks the same geometric dimension, one cell array per type, and the same groups by increasing number.
/// Quadrilateral facets go to their own lists. Nothing moves between ranks. Collective.
void align_slices(MeshArrays& slice);

/// Moves the data of aligned slices so that each cell is on one rank with its vertices, its group memberships and any
/// other cell of the same number. Collective.
void complete_slices(MeshArrays& slice);

}  // namespace weft::meshing
