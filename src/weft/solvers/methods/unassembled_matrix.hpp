#pragma once

#include <weft/forms/assembly/form_operator.hpp>
#include <weft/solvers/methods/reduction.hpp>

#include <memory>
#include <optional>
#include <string>

namespace weft::solvers {

/// The square matrix of a form as a PETSc shell, which is the identity on constrained unknowns. Its products follow the
/// current values in the form. It is used like a FormMatrix.
class UnassembledMatrix {
 public:
  /// `constrained` are owned unknowns. With a reduction they must be its own; the matrix is then K^T A K, but the
  /// diagonal that preconditioners get is still that of A.
  UnassembledMatrix(const Form& form, Evaluation evaluation, std::vector<std::int32_t> constrained,
                    std::shared_ptr<const Reduction> reduction, std::string name);

  const Form& form() const { return form_; }
  Evaluation evaluation() const { return evaluation_; }
  const Handle<Mat>& mat() const { return mat_; }
  const std::shared_ptr<const Reduction>& reduction() const { return reduction_; }

  /// Tells PETSc if the form has changed. Throws if the matrix is not finite.
  void update();

  /// How often update() has had to compute element matrices.
  int assemblies() const { return assemblies_; }

 private:
  Form form_;
  Evaluation evaluation_;
  std::shared_ptr<const Reduction> reduction_;
  std::string name_;
  FormOperator unconstrained_;
  Function input_;
  Vector output_;
  Handle<Mat> mat_;
  std::optional<std::uint64_t> version_;
  int assemblies_ = 0;
};

}  // namespace weft::solvers
