#pragma once

#include <weft/io/nodal_grid.hpp>

#include <cstdint>
#include <vector>

namespace weft::io {

/// Cells as VTK lists them.
struct VtkCells {
  std::vector<std::int32_t> connectivity;
  std::vector<std::int64_t> offsets;  ///< where each cell's nodes end
  std::vector<std::uint8_t> types;
};

/// Linear cells for degree 1 and Lagrange cells above. All that fill their space are oriented positively.
VtkCells vtk_cells(const NodalGrid& grid);

}  // namespace weft::io
