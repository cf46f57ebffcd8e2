#pragma once

#include <weft/mesh/mesh_state.hpp>
#include <weft/mesh/stacks.hpp>

// The topology of an extruded mesh. An extruded cell has the facets of its base cell first, and then its bottom and
// top.
namespace weft::meshing {

/// Columns of cells on a mesh of one or two dimensions, with all coordinates zero. Collective.
Mesh extrude(const Mesh& base, int layers, int geometric_dimension);

/// That of the coordinates.
ColumnPattern geometry_column(const Mesh& extruded);

/// Input numbers count through one layer after the other. Each cell thus lists its vertices in their least order.
std::vector<std::int64_t> extruded_numbers(std::span<const std::int64_t> below, std::int64_t per_layer, int layers);

/// The edges or faces. Collective.
Entities extruded_entities(const Mesh& extruded, int dim);

/// The same mesh with all its cells, shifts and marks written out. Collective.
MeshState written_out(const Mesh& extruded, const MeshState& state);

}  // namespace weft::meshing
