#pragma once

#include <weft/forms/assembly/entity_selection.hpp>

namespace weft {

/// The facets with one local number whose corners all belong to a selection.
struct CornerFacets {
  int block, local;
  std::vector<std::int32_t> whole, chords;  ///< the sorted cells of those whose centre belongs, and of the others
};

/// The exterior facets that stand for a curved side, on which only their corners lie. Throws if another exterior facet
/// is among the chords, as it may or may not be meant. Collective.
std::vector<CellEntities> chords_of_curved_sides(const Mesh& mesh, const std::vector<CornerFacets>& cornered);

}  // namespace weft
