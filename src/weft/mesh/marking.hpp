#pragma once

#include <weft/mesh/part.hpp>

namespace weft::meshing {

/// Labels and marks groups of cells, each member of which must be on the rank that lists it. Throws if two cells of a
/// rank have one number. Collective.
void mark_cells(Part& part, std::vector<TaggedCells> groups);

/// Labels and marks groups of facets, on whichever ranks their cells are. Collective.
void mark_facets(Part& part, const std::vector<TaggedFacets>& groups);

}  // namespace weft::meshing
