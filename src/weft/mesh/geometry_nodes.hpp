#pragma once

#include <weft/mesh/mesh_state.hpp>

// The coordinates of curved and periodic meshes, which do not lie on the vertices.
namespace weft::meshing {

/// Numbers the nodes of a mesh whose topology is complete, and fills its coordinates from the points of the part, whose
/// cells are in the same order. Throws if cells disagree on a node that they share. Collective.
void attach_points(const Mesh& mesh, MeshState& state, const Part& part);

}  // namespace weft::meshing
