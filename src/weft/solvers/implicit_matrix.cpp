#include <weft/solvers/implicit_matrix.hpp>

#include <weft/solvers/backend/vectors.hpp>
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
  require_same_space(function.space().collapse(), "the function", matrix.space(), "the matrix's columns");
  require_same_space(result.space(), "the result", matrix.space(), "the matrix's rows");
  multiply_into(matrix.shell().mat(), (function.space().is_part() ? function.copy() : function).dat(), result.dat());
}

}  // namespace weft
