#pragma once

#include <weft/solvers/backend/options.hpp>
#include <weft/solvers/methods/form_matrix.hpp>
#include <weft/solvers/methods/nested_matrix.hpp>
#include <weft/solvers/methods/reduced_matrix.hpp>

#include <memory>

namespace weft::solvers {

/// A square matrix as solvers see it: in one piece, nested, or reduced by multi-point constraints. It is a handle.
class SquareMatrix {
 public:
  SquareMatrix(const Matrix& whole) : space_(whole.test_space()), whole_(whole) {}
  explicit SquareMatrix(const std::shared_ptr<const NestedMatrix>& nested) : space_(nested->space()), nested_(nested) {}
  explicit SquareMatrix(const std::shared_ptr<const ReducedMatrix>& reduced)
      : space_(reduced->space()), reduced_(reduced) {}

  const FunctionSpace& space() const { return space_; }
  const Handle<Mat>& mat() const;

  /// None if it is nested or reduced.
  const std::optional<Matrix>& whole() const { return whole_; }

  /// None unless it is reduced.
  std::shared_ptr<const Reduction> reduction() const { return reduced_ ? reduced_->reduction() : nullptr; }

 private:
  FunctionSpace space_;
  std::optional<Matrix> whole_;
  std::shared_ptr<const NestedMatrix> nested_;
  std::shared_ptr<const ReducedMatrix> reduced_;
};

/// A solver's matrix of a form, stored as -mat_type asks. It is used like a FormMatrix.
class SystemMatrix {
 public:
  SystemMatrix(Form form, const std::vector<DirichletBC>& conditions, const std::shared_ptr<const Reduction>& reduction,
               Options& options, const std::string& name);

  const Form& form() const { return form_; }
  SquareMatrix matrix() const;
  void update();
  int assemblies() const;

 private:
  Form form_;
  std::optional<FormMatrix> whole_;
  std::shared_ptr<NestedMatrix> nested_;
  std::shared_ptr<ReducedMatrix> reduced_;
};

}  // namespace weft::solvers
