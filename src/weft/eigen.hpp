#pragma once

// For programs that hand Weft's systems to Eigen, whose headers they must find themselves. Every rank gets a copy of
// the whole matrix or vector, and all calls are collective.
#include <weft/solvers/export.hpp>

#include <Eigen/SparseCore>

namespace weft {

inline Eigen::SparseMatrix<double> to_eigen(const Matrix& matrix) {
  const CompressedRows rows = gather(matrix);
  return Eigen::Map<const Eigen::SparseMatrix<double, Eigen::RowMajor>>(std::ssize(rows.offsets) - 1, rows.column_count,
                                                                        std::ssize(rows.values), rows.offsets.data(),
                                                                        rows.columns.data(), rows.values.data());
}

inline Eigen::VectorXd to_eigen(const Vector& vector) {
  const std::vector<double> values = gather(vector);
  return Eigen::Map<const Eigen::VectorXd>(values.data(), std::ssize(values));
}

inline Eigen::VectorXd to_eigen(const Function& function) { return to_eigen(Vector(function.copy())); }

inline void from_eigen(const Eigen::VectorXd& unknowns, const Function& function) {
  scatter({unknowns.data(), static_cast<std::size_t>(unknowns.size())}, function);
}

}  // namespace weft
