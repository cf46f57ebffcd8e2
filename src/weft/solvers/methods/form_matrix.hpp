#pragma once

#include <weft/solvers/matrix.hpp>

#include <optional>
#include <string>

namespace weft::solvers {

/// The matrix of a form, assembled again only when something that the form reads has changed. Collective.
class FormMatrix {
 public:
  /// Messages call it `name`.
  FormMatrix(Form form, std::vector<DirichletBC> conditions, MatrixFormat format, std::string name);

  const Form& form() const { return form_; }
  const Matrix& matrix() const { return matrix_; }

  /// Brings the matrix up to date. Throws if it is not finite.
  void update();

  /// How often update() has had to assemble.
  int assemblies() const { return assemblies_; }

 private:
  Form form_;
  std::vector<DirichletBC> conditions_;
  std::string name_;
  Matrix matrix_;
  std::optional<std::uint64_t> version_;
  int assemblies_ = 0;
};

}  // namespace weft::solvers
