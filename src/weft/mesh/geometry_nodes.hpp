#pragma once

#include <weft/mesh/mesh_state.hpp>

// The coordinates of curved and periodic meshes, which do not lie on the vertices.
namespace weft::meshing {

/// Numbers the nodes of a mesh whose topology is complete, and fills its coordinates from the points of the part, whose
/// cells are in the same order. Throws if cells disagree on a node that they share. Collective.
void attach_points(const Mesh& mesh, MeshState& state, const Part& part);

/// For each block, a map like CellBlock::nodes, but to nodes that are shared across a periodic seam too. Collective.
std::vector<op2::Map> joined_nodes(const Mesh& mesh);

}  // namespace weft::meshing
