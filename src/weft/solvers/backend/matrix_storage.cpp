#include <weft/solvers/backend/matrix_storage.hpp>

#include <weft/base/buffer.hpp>
#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>

#include <algorithm>
#include <limits>

namespace weft::solvers {
namespace {

// How many of PETSc's rows and columns stand for one of the pattern's.
struct Expansion {
  int rows, columns;
};

template <class Column>
std::vector<PetscInt> row_lengths(const AdjacencyList<Column>& pattern, Expansion expansion) {
  std::vector<PetscInt> lengths(pattern.size() * expansion.rows);
  for (std::size_t row = 0; row < pattern.size(); ++row) {
    std::fill_n(&lengths[row * expansion.rows], expansion.rows, pattern[row].size() * expansion.columns);
  }
  return lengths;
}

// Writes the indices straight into the array that PETSc has allocated for them, so that no second copy ever exists.
template <class Column>
void set_columns(Mat local, const AdjacencyList<Column>& pattern, Expansion expansion, bool blocked) {
  if (pattern.values.empty()) return;
  const PetscBool by_blocks = blocked ? PETSC_TRUE : PETSC_FALSE;
  PetscInt rows = 0;
  PetscBool done = PETSC_FALSE;
  const PetscInt *offsets = nullptr, *allocated = nullptr;
  PETSC_TRY(MatGetRowIJ(local, 0, PETSC_FALSE, by_blocks, &rows, &offsets, &allocated, &done));
  auto* const columns = const_cast<PetscInt*>(allocated);
  prefer_huge_pages(columns, offsets[rows] * sizeof(PetscInt));

  PetscInt* next = columns;
  for (std::size_t row = 0; row < pattern.size(); ++row) {
    const PetscInt* const first = next;
    for (const Column column : pattern[row]) {
      for (int k = 0; k < expansion.columns; ++k) *next++ = static_cast<PetscInt>(column) * expansion.columns + k;
    }
    const std::ptrdiff_t length = next - first;
    for (int k = 1; k < expansion.rows; ++k) next = std::copy_n(first, length, next);
  }
  PETSC_TRY(blocked ? MatSeqBAIJSetColumnIndices(local, columns) : MatSeqAIJSetColumnIndices(local, columns));
  PETSC_TRY(MatRestoreRowIJ(local, 0, PETSC_FALSE, by_blocks, &rows, &offsets, &allocated, &done));
}

void check_index_range(std::int64_t count, const char* what) {
  if (count > std::numeric_limits<PetscInt>::max()) {
    fail("a matrix with {} {} is too large for a PETSc with {}-bit indices", count, what, 8 * sizeof(PetscInt));
  }
}

}  // namespace

namespace {

std::shared_ptr<op2::MatStorage> new_aij_storage(const op2::Sparsity& sparsity, int row_dim, int column_dim) {
  return std::make_shared<MatrixStorage>(sparsity, row_dim, column_dim, op2::MatrixFormat::scalar_rows);
}

[[maybe_unused]] const bool stores_every_mat = (op2::make_mat_storage = new_aij_storage) != nullptr;

}  // namespace

MatrixStorage::MatrixStorage(const op2::Sparsity& sparsity, int row_dim, int column_dim, op2::MatrixFormat format)
    : mat_([](Mat* mat) { return MatCreate(world().handle(), mat); }), blocked_(format == op2::MatrixFormat::blocks) {
  if (blocked_ && row_dim != column_dim) {
    fail("a matrix of blocks (BAIJ) needs square blocks, but these are {} by {}", row_dim, column_dim);
  }
  const std::int64_t rows = sparsity.rows().global_size() * row_dim;
  const std::int64_t columns = sparsity.columns().global_size() * column_dim;
  const std::array value_counts{sparsity.diagonal().values.size() * row_dim * column_dim,
                                sparsity.off_diagonal().values.size() * row_dim * column_dim};
  check_index_range(std::max(rows, columns), "unknowns");
  check_index_range(world().max<std::int64_t>(value_counts[0] + value_counts[1]), "entries on one rank");

  const bool serial = world().size() == 1;
  type_ = blocked_ ? (serial ? MATSEQBAIJ : MATMPIBAIJ) : (serial ? MATSEQAIJ : MATMPIAIJ);
  PETSC_TRY(MatSetSizes(mat_, sparsity.rows().size() * row_dim, sparsity.columns().size() * column_dim, rows, columns));
  PETSC_TRY(MatSetBlockSizes(mat_, row_dim, column_dim));
  PETSC_TRY(MatSetType(mat_, type_));

  const Expansion expansion = blocked_ ? Expansion{1, 1} : Expansion{row_dim, column_dim};
  const std::vector<PetscInt> near = row_lengths(sparsity.diagonal(), expansion);
  const std::vector<PetscInt> far = serial ? std::vector<PetscInt>() : row_lengths(sparsity.off_diagonal(), expansion);
  // Each of these does nothing to a matrix of another type.
  PETSC_TRY(MatSeqAIJSetPreallocation(mat_, 0, near.data()));
  PETSC_TRY(MatMPIAIJSetPreallocation(mat_, 0, near.data(), 0, far.data()));
  PETSC_TRY(MatSeqBAIJSetPreallocation(mat_, row_dim, 0, near.data()));
  PETSC_TRY(MatMPIBAIJSetPreallocation(mat_, row_dim, 0, near.data(), 0, far.data()));

  const std::vector<Mat> locals = local_matrices();
  set_columns(locals[0], sparsity.diagonal(), expansion, blocked_);
  if (!serial) set_columns(locals[1], sparsity.off_diagonal(), expansion, blocked_);
  give_back();
  PETSC_TRY(MatSetOption(mat_, MAT_NEW_NONZERO_LOCATION_ERR, PETSC_TRUE));
  PETSC_TRY(MatSetOption(mat_, MAT_KEEP_NONZERO_PATTERN, PETSC_TRUE));

  for (Mat local : local_matrices()) {
    const Part& part = parts_.emplace_back(describe(local, value_counts[parts_.size()]));
    prefer_huge_pages(part.values.data(), part.values.size_bytes());
  }
}

std::vector<Mat> MatrixStorage::local_matrices() const {
  if (world().size() == 1) return {mat_};
  Mat near = nullptr, far = nullptr;
  PETSC_TRY((blocked_ ? MatMPIBAIJGetSeqBAIJ : MatMPIAIJGetSeqAIJ)(mat_, &near, &far, nullptr));
  return {near, far};
}

// Asking for the array also tells PETSc that the values change. Host arrays stay where they are afterwards.
MatrixStorage::Part MatrixStorage::describe(Mat local, std::size_t value_count) const {
  Part part{.mat = local};
  PetscScalar* array = nullptr;
  PETSC_TRY((blocked_ ? MatSeqBAIJGetArray : MatSeqAIJGetArray)(local, &array));
  part.values = {array, value_count};
  PETSC_TRY((blocked_ ? MatSeqBAIJRestoreArray : MatSeqAIJRestoreArray)(local, &array));
  PETSC_TRY(MatGetNonzeroState(local, &part.pattern_state));
  return part;
}

bool MatrixStorage::Part::operator==(const Part& other) const {
  return mat == other.mat && values.data() == other.values.data() && pattern_state == other.pattern_state;
}

bool MatrixStorage::has_original_pattern() const {
  PetscBool same_type = PETSC_FALSE;
  MatFactorType factor = MAT_FACTOR_NONE;
  PETSC_TRY(PetscObjectTypeCompare(mat_.object(), type_, &same_type));
  PETSC_TRY(MatGetFactorType(mat_, &factor));
  if (same_type == PETSC_FALSE || factor != MAT_FACTOR_NONE) return false;
  return std::ranges::equal(local_matrices(), parts_, [&](Mat local, const Part& original) {
    MatInfo info;
    PETSC_TRY(MatGetInfo(local, MAT_LOCAL, &info));
    return static_cast<std::size_t>(info.nz_used) == original.values.size() &&
           describe(local, original.values.size()) == original;
  });
}

void MatrixStorage::replace_by_identity(std::span<const std::int32_t> unknowns) const {
  PetscInt first = 0;
  PETSC_TRY(MatGetOwnershipRange(mat_, &first, nullptr));
  std::vector<PetscInt> rows(unknowns.begin(), unknowns.end());
  for (PetscInt& row : rows) row += first;
  PETSC_TRY(MatZeroRowsColumns(mat_, rows.size(), rows.data(), 1.0, nullptr, nullptr));
}

void MatrixStorage::give_to_hypre() const {
  // With MAT_INPLACE_MATRIX, PETSc 3.18 would add 360 bytes a row for later insertions.
  Mat converted = nullptr;
  PETSC_TRY(MatConvert(mat_, MATHYPRE, MAT_INITIAL_MATRIX, &converted));
  PETSC_TRY(MatHeaderReplace(mat_, &converted));
}

op2::MatStorage::Values MatrixStorage::borrow() {
  if (world().any(!has_original_pattern())) {
    fail(
        "PETSc calls have changed the pattern or type of this matrix, so it cannot be filled in place any more: "
        "assemble a new one, or make such changes to a copy from MatDuplicate");
  }
  return {parts_[0].values, parts_.size() > 1 ? parts_[1].values : std::span<double>()};
}

// Without this, solvers would keep what they have derived from the old values.
void MatrixStorage::give_back() {
  PETSC_TRY(MatAssemblyBegin(mat_, MAT_FINAL_ASSEMBLY));
  PETSC_TRY(MatAssemblyEnd(mat_, MAT_FINAL_ASSEMBLY));
}

}  // namespace weft::solvers
