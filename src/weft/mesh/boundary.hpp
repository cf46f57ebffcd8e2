#pragma once

#include <weft/mesh/matching.hpp>

#include <vector>

namespace weft::meshing {

/// Those of some facets that have no second cell on any rank. The list must hold every side of each facet, once.
/// Throws if a facet has more than two. Collective.
std::vector<Incidence> one_sided(const Topology& topology, std::span<const Incidence> sides);

/// The facets on the boundary of the whole mesh, found without numbering the others. Collective.
std::vector<Incidence> exterior_sides(const Topology& topology);

}  // namespace weft::meshing
