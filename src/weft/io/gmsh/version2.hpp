#pragma once

#include <weft/io/gmsh/contents.hpp>

namespace weft::gmsh::version2 {

void read_nodes(Scanner& in, Contents& contents, bool parametric);

/// An element that is listed once for each of its groups becomes one element in all of them.
void read_elements(Scanner& in, Contents& contents);

}  // namespace weft::gmsh::version2
