#pragma once

#include <weft/mesh/mesh.hpp>

// Where the cells of a periodic mesh, each with coordinates of its own, touch or lie apart.
namespace weft::meshing {

/// Whether new coordinates would part two cells that now touch along a facet. Collective.
bool would_tear(const Mesh& mesh, const op2::Dat<double>& moved);

}  // namespace weft::meshing
