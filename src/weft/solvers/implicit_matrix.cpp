#include <weft/solvers/implicit_matrix.hpp>

#include <weft/forms/assembly/assemble.hpp>
#include <weft/solvers/methods/checked_product.hpp>
#include <weft/solvers/methods/requirements.hpp>
#include <weft/solvers/methods/unassembled_matrix.hpp>

namespace weft {

using namespace solvers;

ImplicitMatrix::ImplicitMatrix(const Form& bilinear, const std::vector<DirichletBC>& conditions,
                               Evaluation evaluation) {
  require_arity(bilinear, 2, "the form of a matrix");
  require_same_space(bilinear.test_space(), "for an ImplicitMatrix, the test function", bilinear.trial_space(),
                     "the trial function");
  shell_ = std::make_shared<UnassembledMatrix>(
      bilinear, evaluation, constrained_unknowns(bilinear.test_space(), conditions), nullptr, "the matrix");
}

const FunctionSpace& ImplicitMatrix::space() const { return shell_->form().test_space(); }

Vector operator*(const ImplicitMatrix& matrix, const Function& function) {
  Vector product(matrix.space());
  multiply(matrix, function, product);
  return product;
}

void multiply(const ImplicitMatrix& matrix, const Function& function, const Vector& result) {
  require_unread(matrix.shell().form(), result);
  checked_product(matrix.shell().mat(), matrix.space(), matrix.space(), function, result);
}

}  // namespace weft
