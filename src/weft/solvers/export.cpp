#include <weft/solvers/export.hpp>

#include <weft/base/communicator.hpp>
#include <weft/base/draft.hpp>
#include <weft/base/fail.hpp>
#include <weft/solvers/backend/matrix_storage.hpp>
#include <weft/solvers/backend/vectors.hpp>

#include <algorithm>
#include <limits>
#include <numeric>

namespace weft {

using namespace solvers;

namespace {

template <class T>
std::vector<T> joined_over_ranks(std::span<const T> own) {
  if (const auto total = world().sum<std::int64_t>(std::ssize(own)); total > std::numeric_limits<int>::max()) {
    fail("{} values are too many to gather on one rank", total);
  }
  const std::vector<int> counts = world().all_gather(static_cast<int>(own.size()));
  std::vector<int> starts(counts.size());
  std::exclusive_scan(counts.begin(), counts.end(), starts.begin(), 0);
  std::vector<T> all(starts.back() + counts.back());
  MPI_Allgatherv(own.data(), counts[world().rank()], mpi_type<T>(), all.data(), counts.data(), starts.data(),
                 mpi_type<T>(), world().handle());
  return all;
}

// PETSc writes from rank 0 while the others wait for it, so they would never hear of a full disk.
void try_for_room(std::ostream& file, std::int64_t bytes) {
  const std::string zeros(std::size_t{1} << 16, '\0');
  for (; bytes > 0; bytes -= std::ssize(zeros)) file.write(zeros.data(), std::min(bytes, std::ssize(zeros)));
}

std::int64_t bytes_in_file(const Matrix& matrix, const std::vector<Vector>& vectors) {
  constexpr std::int64_t index = sizeof(PetscInt), value = sizeof(PetscScalar);
  MatInfo info;
  PETSC_TRY(MatGetInfo(matrix.storage().mat(), MAT_GLOBAL_SUM, &info));
  std::int64_t bytes =
      (4 + matrix.test_space().dim()) * index + static_cast<std::int64_t>(info.nz_used) * (index + value);
  for (const Vector& vector : vectors) bytes += 2 * index + vector.space().dim() * value;
  return bytes;
}

void write_objects(const std::filesystem::path& file, const Matrix& matrix, const std::vector<Vector>& vectors) {
  const Handle<PetscViewer> viewer([](PetscViewer* made) { return PetscViewerCreate(world().handle(), made); });
  PETSC_TRY(PetscViewerSetType(viewer, PETSCVIEWERBINARY));
  PETSC_TRY(PetscViewerBinarySkipInfo(viewer));
  PETSC_TRY(PetscViewerFileSetMode(viewer, FILE_MODE_WRITE));
  PETSC_TRY(PetscViewerFileSetName(viewer, file.c_str()));
  PETSC_TRY(MatView(matrix.storage().mat(), viewer));
  for (const Vector& vector : vectors) PETSC_TRY(::VecView(vec_of(vector.dat()), viewer));
}

}  // namespace

void write_petsc(const std::filesystem::path& file, const Matrix& matrix, const std::vector<Vector>& vectors) {
  const std::int64_t bytes = bytes_in_file(matrix, vectors);
  std::optional<Draft> draft;
  world().fail_together([&] {
    if (world().rank() == 0) draft.emplace(file, [&](std::ostream& out) { try_for_room(out, bytes); });
  });
  write_objects(Draft::path_of(file), matrix, vectors);
  world().fail_together([&] {
    if (draft) draft->publish();
  });
}

CompressedRows gather(const Matrix& matrix) {
  Mat mat = matrix.storage().mat();
  PetscInt first = 0, end = 0;
  PETSC_TRY(MatGetOwnershipRange(mat, &first, &end));
  std::vector<int> lengths, columns;
  std::vector<double> values;
  for (PetscInt row = first; row < end; ++row) {
    PetscInt length = 0;
    const PetscInt* indices = nullptr;
    const PetscScalar* entries = nullptr;
    PETSC_TRY(MatGetRow(mat, row, &length, &indices, &entries));
    lengths.push_back(static_cast<int>(length));
    columns.insert(columns.end(), indices, indices + length);
    values.insert(values.end(), entries, entries + length);
    PETSC_TRY(MatRestoreRow(mat, row, &length, &indices, &entries));
  }
  CompressedRows all{static_cast<int>(matrix.trial_space().dim()), joined_over_ranks<int>(lengths),
                     joined_over_ranks<int>(columns), joined_over_ranks<double>(values)};
  all.offsets.push_back(0);
  std::exclusive_scan(all.offsets.begin(), all.offsets.end(), all.offsets.begin(), 0);
  return all;
}

std::vector<double> gather(const Vector& vector) {
  const auto own = vector.dat().read();
  return joined_over_ranks<double>(own);
}

void scatter(std::span<const double> unknowns, const Function& function) {
  const Function whole(function.space());
  world().fail_together([&, count = whole.space().dim()] {
    if (std::ssize(unknowns) != count) fail("'{}' has {} unknowns, not {}", function.name(), count, unknowns.size());
  });
  {
    const auto own = whole.dat().write();
    std::copy_n(unknowns.begin() + whole.dat().set().first_global_index() * whole.dat().dim(), own.size(), own.begin());
  }
  function.assign(whole);
}

}  // namespace weft
