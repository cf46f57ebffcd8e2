#pragma once

#include <weft/mesh/mesh.hpp>

#include <span>

namespace weft::meshing {

/// Gives an extruded mesh its coordinates. `levels` has the share of a column that lies under each layer, and then 1.
/// `bottom` and `top` have a height for each owned node of the base's coordinates: along a new last axis if the mesh
/// has one, and else away from the origin. Throws unless all cells have a volume. Collective.
void place_columns(const Mesh& extruded, std::span<const double> levels, std::span<const double> bottom,
                   std::span<const double> top);

}  // namespace weft::meshing
