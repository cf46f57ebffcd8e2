#include <weft/solvers/petsc_objects.hpp>

#include <weft/base/fail.hpp>
#include <weft/solvers/backend/matrix_storage.hpp>
#include <weft/solvers/backend/vectors.hpp>
#include <weft/solvers/methods/unassembled_matrix.hpp>

#include <algorithm>
#include <utility>

namespace weft {
namespace {

using namespace solvers;

// A Vec over the owned values of a Dat, which keeps it.
class LentVec final : public op2::Borrower {
 public:
  explicit LentVec(const op2::Dat<double>& dat)
      : values_(dat.local()), vec_(vec_over(dat, values_.data())), seen_(state_of(vec_)) {}
  LentVec(const LentVec&) = delete;
  LentVec& operator=(const LentVec&) = delete;

  // The values are about to go, so whoever else still holds the Vec gets a copy.
  ~LentVec() override {
    if (!petsc_is_running() || !vec_.is_shared()) return;
    PetscScalar* copy = nullptr;
    if (PetscMalloc1(values_.size(), &copy) != 0) return;
    std::ranges::copy(values_, copy);
    (void)VecReplaceArray(vec_, copy);
  }

  Vec vec() const { return vec_; }

  bool take_writes() override {
    const PetscObjectState now = state_of(vec_);
    return std::exchange(seen_, now) != now;
  }

  void notice_write() override {
    if (!petsc_is_running()) return;
    PetscScalar* array = nullptr;
    PETSC_TRY(VecGetArray(vec_, &array));
    PETSC_TRY(VecRestoreArray(vec_, &array));
    seen_ = state_of(vec_);
  }

 private:
  std::span<const double> values_;
  Handle<Vec> vec_;
  PetscObjectState seen_;
};

}  // namespace

Vec petsc(const op2::Dat<double>& dat) {
  op2::Storage& storage = *dat.storage();
  storage.open_for_borrower();
  if (storage.borrower() == nullptr) storage.lend(std::make_unique<LentVec>(dat));
  return dynamic_cast<LentVec&>(*storage.borrower()).vec();
}

Mat petsc(const op2::Mat& matrix) {
  const auto* storage = dynamic_cast<const MatrixStorage*>(&matrix.storage());
  if (storage == nullptr) fail("'{}' was given a storage of its own, so PETSc does not hold it", matrix.name());
  return storage->mat();
}

Mat petsc(const Matrix& matrix) { return matrix.storage().mat(); }

Mat petsc(const ImplicitMatrix& matrix) {
  matrix.shell().update();
  return matrix.shell().mat();
}

Vec petsc(const Vector& vector) { return petsc(vector.dat()); }

Vec petsc(const Function& function) {
  if (function.space().is_part()) {
    fail("'{}' is a view, whose values lie among those of the whole function: give petsc() that, or a copy()",
         function.name());
  }
  return petsc(function.dat());
}

}  // namespace weft
