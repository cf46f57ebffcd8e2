#pragma once

#include <weft/forms/assembly/assemble.hpp>
#include <weft/forms/assembly/dirichlet_bc.hpp>

#include <memory>
#include <vector>

// Everything here is collective.
namespace weft {

namespace solvers {
class MatrixStorage;
}

using kernels::MatrixFormat;

/// The values of a bilinear form on the basis functions of two spaces, in a PETSc matrix. It is a handle.
class Matrix {
 public:
  /// Zeros, in the pattern of every form on these spaces with that coupling. It is AIJ with a block size, or BAIJ for
  /// `blocks`.
  Matrix(const FunctionSpace& test, const FunctionSpace& trial, MatrixFormat format = MatrixFormat::scalar_rows,
         Coupling coupling = Coupling::cells);

  /// The same with the spaces and the coupling of a bilinear form.
  explicit Matrix(const Form& bilinear, MatrixFormat format = MatrixFormat::scalar_rows)
      : Matrix(bilinear.test_space(), bilinear.trial_space(), format, coupling_of(bilinear)) {}

  /// Those of the rows and of the columns.
  const FunctionSpace& test_space() const;
  const FunctionSpace& trial_space() const;

  /// Those of the latest assembly.
  const std::vector<DirichletBC>& conditions() const;

  const solvers::MatrixStorage& storage() const;

 private:
  struct State;
  explicit Matrix(std::shared_ptr<State> state) : state_(std::move(state)) {}
  friend Matrix assemble_matrix(const Form&, const std::vector<DirichletBC>&, MatrixFormat, const AssemblyOptions&);
  friend void assemble_matrix(const Form&, const Matrix&, const std::vector<DirichletBC>&, const AssemblyOptions&);
  std::shared_ptr<State> state_;
};

/// The rows and columns of constrained unknowns are zero, but for a one on the diagonal if the two spaces are equal.
Matrix assemble_matrix(const Form& bilinear, const std::vector<DirichletBC>& conditions = {},
                       MatrixFormat format = MatrixFormat::scalar_rows, const AssemblyOptions& options = {});

/// Overwrites a matrix in place, with the conditions that it had before, or with those given.
void assemble_matrix(const Form& bilinear, const Matrix& result);
void assemble_matrix(const Form& bilinear, const Matrix& result, const std::vector<DirichletBC>& conditions,
                     const AssemblyOptions& options = {});

Vector operator*(const Matrix& matrix, const Function& function);

/// The same product, overwriting a vector.
void multiply(const Matrix& matrix, const Function& function, const Vector& result);

}  // namespace weft
