#include <weft/solvers/matrix.hpp>

#include <weft/base/fail.hpp>
#include <weft/solvers/backend/matrix_storage.hpp>
#include <weft/solvers/backend/vectors.hpp>
#include <weft/solvers/methods/checked_product.hpp>
#include <weft/solvers/methods/requirements.hpp>

#include <algorithm>

namespace weft {

using namespace solvers;

namespace {

// Ones, with zeros at the unknowns that those of the conditions constrain which are on this space.
Vector free_unknown_mask(const FunctionSpace& space, std::vector<DirichletBC> conditions) {
  std::erase_if(conditions, [&](const DirichletBC& condition) { return condition.space().whole() != space; });
  Vector mask(space);
  const auto values = mask.dat().write();
  std::ranges::fill(values, 1.0);
  for (const std::int32_t unknown : constrained_unknowns(space, conditions)) values[unknown] = 0;
  return mask;
}

void constrain_rectangular(const Matrix& matrix, const std::vector<DirichletBC>& conditions) {
  const Vector rows = free_unknown_mask(matrix.test_space(), conditions);
  const Vector columns = free_unknown_mask(matrix.trial_space(), conditions);
  PETSC_TRY(MatDiagonalScale(matrix.storage().mat(), vec_over(rows.dat(), rows.dat().read().data()),
                             vec_over(columns.dat(), columns.dat().read().data())));
}

void constrain_square(const Matrix& matrix, const std::vector<DirichletBC>& conditions) {
  matrix.storage().replace_by_identity(constrained_unknowns(matrix.test_space(), conditions));
}

}  // namespace

struct Matrix::State {
  State(const FunctionSpace& rows, const FunctionSpace& columns, MatrixFormat format, Coupling coupling)
      : test(rows.collapse()),
        trial(columns.collapse()),
        storage(std::make_shared<MatrixStorage>(sparsity_of(test, trial, coupling), test.layout().block_size,
                                                trial.layout().block_size, format)),
        mat(sparsity_of(test, trial, coupling), test.layout().block_size, trial.layout().block_size, format, storage) {}

  FunctionSpace test, trial;
  std::shared_ptr<MatrixStorage> storage;
  op2::Mat mat;
  std::vector<DirichletBC> conditions;
};

Matrix::Matrix(const FunctionSpace& test, const FunctionSpace& trial, MatrixFormat format, Coupling coupling)
    : state_(std::make_shared<State>(test, trial, format, coupling)) {
  PETSC_TRY(MatZeroEntries(storage().mat()));
}

const FunctionSpace& Matrix::test_space() const { return state_->test; }
const FunctionSpace& Matrix::trial_space() const { return state_->trial; }
const std::vector<DirichletBC>& Matrix::conditions() const { return state_->conditions; }
const MatrixStorage& Matrix::storage() const { return *state_->storage; }

Matrix assemble_matrix(const Form& bilinear, const std::vector<DirichletBC>& conditions, MatrixFormat format,
                       const AssemblyOptions& options) {
  require_arity(bilinear, 2, "the form of a matrix");
  // Its values stay undefined, since assembly starts by zeroing them.
  Matrix matrix(
      std::make_shared<Matrix::State>(bilinear.test_space(), bilinear.trial_space(), format, coupling_of(bilinear)));
  assemble_matrix(bilinear, matrix, conditions, options);
  return matrix;
}

void assemble_matrix(const Form& bilinear, const Matrix& result) {
  assemble_matrix(bilinear, result, result.conditions());
}

void assemble_matrix(const Form& bilinear, const Matrix& result, const std::vector<DirichletBC>& conditions,
                     const AssemblyOptions& options) {
  Matrix::State& state = *result.state_;
  require_arity(bilinear, 2, "the form of a matrix");
  require_same_space(bilinear.test_space(), "the form's test function", state.test, "the matrix's rows");
  require_same_space(bilinear.trial_space(), "the form's trial function", state.trial, "the matrix's columns");
  for (const DirichletBC& condition : conditions) {
    if (const FunctionSpace space = condition.space().whole(); space != state.trial) {
      require_same_space(space, "a Dirichlet condition", state.test, "the matrix's rows");
    }
  }
  assemble_into(bilinear, state.mat, options);
  state.conditions = conditions;
  if (!conditions.empty()) (state.test == state.trial ? constrain_square : constrain_rectangular)(result, conditions);
}

Vector operator*(const Matrix& matrix, const Function& function) {
  Vector product(matrix.test_space());
  multiply(matrix, function, product);
  return product;
}

void multiply(const Matrix& matrix, const Function& function, const Vector& result) {
  checked_product(matrix.storage().mat(), matrix.test_space(), matrix.trial_space(), function, result);
}

}  // namespace weft
