#pragma once

#include <weft/op2/dat.hpp>
#include <weft/op2/map.hpp>

#include <filesystem>
#include <vector>

// ParaView files for sets and maps that need not come from a Mesh. `corners` gives the points of each element, in order
// round it: 2 for a line, 3 for a triangle, 4 for a quadrilateral, or for a tetrahedron in 3D. All is collective.
namespace weft {

/// Each Dat lies on the elements or on the points.
void write_vtu(const std::filesystem::path& file, const op2::Dat<double>& coordinates, const op2::Map& corners,
               const std::vector<op2::Dat<double>>& data);

/// Writes the tile and the colour of each element and point, for each loop over them in the latest tiled chain.
void write_tiles(const std::filesystem::path& file, const op2::Dat<double>& coordinates, const op2::Map& corners);

}  // namespace weft
