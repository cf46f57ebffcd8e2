#pragma once

#include <weft/mesh/matching.hpp>
#include <weft/op2/halo.hpp>

#include <vector>

namespace weft::meshing {

/// Flags the vertices of facets that only one local cell has. Given a bit for each facet that each cell of each block
/// lies `in_front` of, it also flags those with two cells on one side.
std::vector<std::uint8_t> unbalanced_vertices(const Topology& topology,
                                              std::span<const std::vector<std::uint8_t>> in_front = {});

/// Those of some facets that have no second cell on any rank. The list must hold every side of each facet, once.
/// Collective.
std::vector<Incidence> one_sided(const Topology& topology, std::span<const Incidence> sides);

/// The facets on the boundary of the whole mesh, found without numbering the others. Collective.
std::vector<Incidence> exterior_sides(const Topology& topology, const op2::Halo& vertex_halo);

}  // namespace weft::meshing
