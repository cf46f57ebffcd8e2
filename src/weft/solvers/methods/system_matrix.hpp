#pragma once

#include <weft/solvers/backend/options.hpp>
#include <weft/solvers/methods/form_matrix.hpp>
#include <weft/solvers/methods/nested_matrix.hpp>

#include <memory>

namespace weft::solvers {

/// A square matrix as solvers see it: in one piece, or nested. It is a handle.
class SquareMatrix {
 public:
  SquareMatrix(const Matrix& whole) : space_(whole.test_space()), whole_(whole) {}
  explicit SquareMatrix(const std::shared_ptr<const NestedMatrix>& nested) : space_(nested->space()), nested_(nested) {}

  const FunctionSpace& space() const { return space_; }
  const Handle<Mat>& mat() const;

  /// None if it is nested.
  const std::optional<Matrix>& whole() const { return whole_; }

 private:
  FunctionSpace space_;
  std::optional<Matrix> whole_;
  std::shared_ptr<const NestedMatrix> nested_;
};

/// A solver's matrix of a form, stored as -mat_type asks. It is used like a FormMatrix.
class SystemMatrix {
 public:
  SystemMatrix(Form form, const std::vector<DirichletBC>& conditions, Options& options, const std::string& name);

  const Form& form() const { return form_; }
  SquareMatrix matrix() const { return nested_ ? SquareMatrix(nested_) : SquareMatrix(whole_->matrix()); }
  void update() { nested_ ? nested_->update() : whole_->update(); }
  int assemblies() const { return nested_ ? nested_->assemblies() : whole_->assemblies(); }

 private:
  Form form_;
  std::optional<FormMatrix> whole_;
  std::shared_ptr<NestedMatrix> nested_;
};

}  // namespace weft::solvers
