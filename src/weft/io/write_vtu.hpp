#pragma once

#include <weft/mesh/cell_type.hpp>
#include <weft/op2/dat.hpp>
#include <weft/op2/map.hpp>

#include <filesystem>
#include <optional>
#include <vector>

// ParaView files for sets and maps that need not come from a Mesh. `corners` gives the points of each element, in the
// order of CellType. Their number tells the shape: 4 make a tetrahedron in 3D, unless `shape` says that the elements
// are quadrilaterals. All is collective.
namespace weft {

/// Each Dat lies on the elements or on the points.
void write_vtu(const std::filesystem::path& file, const op2::Dat<double>& coordinates, const op2::Map& corners,
               const std::vector<op2::Dat<double>>& data, std::optional<CellType> shape = {});

/// Writes the tile and the colour of each element and point, for each loop over them in the latest tiled chain.
void write_tiles(const std::filesystem::path& file, const op2::Dat<double>& coordinates, const op2::Map& corners,
                 std::optional<CellType> shape = {});

}  // namespace weft
