#pragma once

#include <weft/op2/mat.hpp>
#include <weft/solvers/backend/handle.hpp>

#include <petscmat.h>

#include <array>
#include <vector>

namespace weft::solvers {

/// A PETSc matrix with a given pattern, which lends its value arrays to loops. PETSc owns all its memory.
class MatrixStorage final : public op2::MatStorage {
 public:
  /// The values are undefined until they are first set. Collective.
  MatrixStorage(const op2::Sparsity& sparsity, int row_dim, int column_dim, op2::MatrixFormat format);

  const Handle<Mat>& mat() const { return mat_; }

  /// Zeroes the rows and columns of some owned unknowns of a square matrix, but for ones on the diagonal. Collective.
  void replace_by_identity(std::span<const std::int32_t> unknowns) const;

  /// Turns the matrix into hypre's own kind, which BoomerAMG would otherwise keep as a second copy. It cannot be filled
  /// again after that. Collective.
  void give_to_hypre() const;

  Values borrow() override;
  void give_back() override;

 private:
  /// One of the sequential matrices that hold this rank's rows, as it was made.
  struct Part {
    Mat mat;
    std::span<double> values;
    PetscObjectState pattern_state;
    bool operator==(const Part& other) const;
  };

  std::vector<Mat> local_matrices() const;
  Part describe(Mat local, std::size_t value_count) const;
  bool has_original_pattern() const;

  Handle<Mat> mat_;
  bool blocked_;
  MatType type_;
  std::vector<Part> parts_;  // the diagonal one, and on several ranks the off-diagonal one
};

}  // namespace weft::solvers
