#pragma once

#include <weft/solvers/matrix.hpp>

#include <cstdint>
#include <filesystem>
#include <span>
#include <vector>

// Systems for other programs. Unknowns are numbered as in PETSc: those of rank 0, then those of rank 1, and so on.
// Everything here is collective.
namespace weft {

/// Writes a matrix and then some vectors in PETSc's binary format, for MatLoad and VecLoad.
void write_petsc(const std::filesystem::path& file, const Matrix& matrix, const std::vector<Vector>& vectors = {});

/// A matrix in compressed rows, with the columns of each in increasing order.
struct CompressedRows {
  int column_count;
  std::vector<int> offsets, columns;
  std::vector<double> values;
};

/// The whole matrix or vector, on every rank.
CompressedRows gather(const Matrix& matrix);
std::vector<double> gather(const Vector& vector);

/// Sets a function from all its unknowns, of which each rank takes its own.
void scatter(std::span<const double> unknowns, const Function& function);

}  // namespace weft
