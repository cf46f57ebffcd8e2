#pragma once

#include <weft/forms/language/expr.hpp>

namespace weft {

/// Moves each node of a mesh by a vector, which is evaluated before any has moved. Functions keep their unknowns, and
/// so move along. If that would flatten a cell or turn it over, this throws and the mesh stays as it was. Collective.
void displace(const Mesh& mesh, const Expr& displacement);

}  // namespace weft
