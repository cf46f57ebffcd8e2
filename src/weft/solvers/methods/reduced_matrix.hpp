#pragma once

#include <weft/solvers/methods/form_matrix.hpp>
#include <weft/solvers/methods/reduction.hpp>

#include <memory>

namespace weft::solvers {

/// K^T A K for the matrix A of a form, with ones on the diagonal of constrained rows. It is used like a FormMatrix.
class ReducedMatrix {
 public:
  ReducedMatrix(FormMatrix full, std::shared_ptr<const Reduction> reduction);

  const FunctionSpace& space() const { return full_.matrix().test_space(); }
  const Handle<Mat>& mat() const { return mat_; }
  const std::shared_ptr<const Reduction>& reduction() const { return reduction_; }

  void update();
  int assemblies() const { return full_.assemblies(); }

 private:
  FormMatrix full_;
  std::shared_ptr<const Reduction> reduction_;
  Handle<Mat> mat_;
};

}  // namespace weft::solvers
