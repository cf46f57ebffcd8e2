#pragma once

#include <weft/mesh/mesh_state.hpp>

namespace weft::meshing {

/// Gives each vertex an owner, and puts cells and vertices in their final order. Of the part it leaves the cells'
/// points, in that order too. Collective.
MeshState number_mesh(Part& part);

/// Finds the edges or faces, and gives each an owner and a number. Collective.
Entities number_entities(const MeshState& mesh, int dim);

}  // namespace weft::meshing
