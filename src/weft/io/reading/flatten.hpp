#pragma once

#include <weft/io/reading/elements.hpp>

namespace weft::reading {

/// Drops the coordinates beyond the dimension of the cells, with which files pad a flat mesh. Returns false if they
/// vary over the nodes of the cells; others, such as the centre of an arc, have no say.
bool flatten(MeshArrays& arrays, std::span<const Block> cells);

}  // namespace weft::reading
