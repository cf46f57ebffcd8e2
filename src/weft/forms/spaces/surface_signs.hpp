#pragma once

#include <weft/mesh/mesh.hpp>

namespace weft {

/// The two signs of meshing::surface_sides(), as the unknowns of DG(0, {2}). Made on first use, and kept by the mesh.
/// Collective.
const op2::Dat<double>& surface_signs(const Mesh& mesh);

}  // namespace weft
