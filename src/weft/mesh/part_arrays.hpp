#pragma once

#include <weft/mesh/part.hpp>

namespace weft::meshing {

/// Lists each cell of a block of a part in its least order. Its points and marks follow.
void orient_cells(const Part& part, Part::Block& block);

/// The numbers that the cells list, each once and in increasing order.
std::vector<std::int64_t> used_vertices(const MeshArrays& arrays);

/// Puts the vertices in the order of their numbers, each once. Throws if copies of one differ.
void sort_vertices(MeshArrays& arrays);

/// The cells of `arrays` in the same order, with the vertices that they touch and without groups. Those vertices must
/// be on the same rank; any others are reported and dropped. Collective.
Part to_part(MeshArrays arrays);

}  // namespace weft::meshing
