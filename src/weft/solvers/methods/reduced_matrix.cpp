#include <weft/solvers/methods/reduced_matrix.hpp>

#include <weft/solvers/backend/matrix_storage.hpp>

#include <utility>

namespace weft::solvers {

ReducedMatrix::ReducedMatrix(FormMatrix full, std::shared_ptr<const Reduction> reduction)
    : full_(std::move(full)),
      reduction_(std::move(reduction)),
      mat_(reduction_->reduced(full_.matrix().storage().mat())) {}

void ReducedMatrix::update() {
  const int earlier = full_.assemblies();
  full_.update();
  if (full_.assemblies() == earlier) return;
  reduction_->reduce_again(full_.matrix().storage().mat(), mat_);
  reduction_->make_regular(mat_);
}

}  // namespace weft::solvers
