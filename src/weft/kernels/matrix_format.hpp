#pragma once

#include <cstdint>

namespace weft::kernels {

/// How the values of one row of blocks lie in memory. Rows of blocks follow each other without gaps.
enum class MatrixFormat : std::uint8_t {
  scalar_rows,  ///< one scalar row after another, as in PETSc's AIJ
  blocks,       ///< one block after another, each by columns, as in PETSc's BAIJ
};

}  // namespace weft::kernels
