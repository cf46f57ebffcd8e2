#pragma once

#include <weft/io/nodal_grid.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace weft::io {

/// Cells as VTK lists them.
struct VtkCells {
  std::vector<std::int32_t> connectivity;
  std::vector<std::int64_t> offsets;  ///< where each cell's nodes end
  std::vector<std::uint8_t> types;
};

/// A linear cell for degree 1, but for a prism, and a Lagrange cell above. All list their vertices as Weft does.
std::uint8_t vtk_type(CellType type, int degree);

/// What a file must declare for these cells to be read rightly. It is the same on all ranks.
std::string vtk_file_version(const NodalGrid& grid);

/// All that fill their space are oriented positively.
VtkCells vtk_cells(const NodalGrid& grid);

}  // namespace weft::io
