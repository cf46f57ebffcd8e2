#pragma once

#include <weft/forms/assembly/dirichlet_bc.hpp>
#include <weft/forms/assembly/form_operator.hpp>

#include <memory>
#include <vector>

// Everything here is collective.
namespace weft {

namespace solvers {
class UnassembledMatrix;
}

/// What `assemble_matrix(bilinear, conditions)` would give for the current values in the form, without its entries. It
/// is square, and a handle.
class ImplicitMatrix {
 public:
  explicit ImplicitMatrix(const Form& bilinear, const std::vector<DirichletBC>& conditions = {},
                          Evaluation evaluation = Evaluation::matrix_free);

  const FunctionSpace& space() const;
  solvers::UnassembledMatrix& shell() const { return *shell_; }

 private:
  std::shared_ptr<solvers::UnassembledMatrix> shell_;
};

Vector operator*(const ImplicitMatrix& matrix, const Function& function);

/// The same product, overwriting a vector.
void multiply(const ImplicitMatrix& matrix, const Function& function, const Vector& result);

}  // namespace weft
