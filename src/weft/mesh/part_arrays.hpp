#pragma once

#include <weft/mesh/part.hpp>

namespace weft::meshing {

/// Puts the vertices in the order of their numbers, each once. Throws if copies of one differ.
void sort_vertices(MeshArrays& arrays);

/// The cells of `arrays` in the same order, with the vertices that they touch and without groups. Those vertices must
/// be on the same rank; any others are reported and dropped. Collective.
Part to_part(MeshArrays arrays);

}  // namespace weft::meshing
