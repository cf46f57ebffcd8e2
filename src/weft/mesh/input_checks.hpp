#pragma once

#include <weft/mesh/part.hpp>

namespace weft::meshing {

/// Throws unless the arrays have lengths that fit together, usable numbers and finite coordinates.
void check_arrays(const MeshArrays& arrays);

/// Throws unless there is a shift for each mention of a vertex, or none, as has_shifts says.
void check_shifts(const MeshArrays& arrays);

/// Throws unless Weft has cells of this type in a space of this dimension.
void check_cell_type(CellType type, int geometric_dimension);

/// Throws if a cell has no volume, is tangled, or is listed twice. Twins on different ranks are looked for only if the
/// part is `scattered` over several. Collective.
void check_cells(const Part& part, bool scattered);

}  // namespace weft::meshing
