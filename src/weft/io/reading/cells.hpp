#pragma once

#include <weft/io/reading/elements.hpp>

namespace weft::reading {

/// Throws, with their names, unless a mesh can have the elements of these blocks as its cells.
void check_cell_types(std::span<const Block> blocks);

/// Gives cells to arrays whose vertices are all the nodes of a file. Curved cells take over the coordinates.
void add_cells(MeshArrays& arrays, std::vector<Block> blocks);

}  // namespace weft::reading
