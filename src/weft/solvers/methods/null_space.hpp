#pragma once

#include <weft/solvers/backend/handle.hpp>
#include <weft/solvers/methods/fields.hpp>
#include <weft/solvers/methods/reduction.hpp>
#include <weft/solvers/solver_options.hpp>

#include <petscmat.h>

#include <span>

// Everything here is collective.
namespace weft::solvers {

/// PETSc's object for what some modes span on some of this rank's unknowns. None if they are all zero there.
std::optional<Handle<MatNullSpace>> span_on(const std::vector<Function>& modes, std::span<const std::int32_t> unknowns);

/// The null spaces of a matrix and of its transpose, as the program gives them. They may be empty.
class NullSpace {
 public:
  NullSpace(const FunctionSpace& space, const SolverOptions& given, const std::vector<DirichletBC>& conditions,
            std::shared_ptr<const Reduction> reduction);

  bool empty() const { return right_.forms.empty(); }

  /// Reads the modes unless they and the mesh are as before, and returns whether it has.
  bool update();

  /// Throws unless the matrix and its transpose take their modes to zero.
  void require_null(Mat matrix, std::string_view matrix_name) const;

  /// This rank's among some rows, one for each mode, without which the matrix is regular.
  std::vector<PetscInt> rows_to_pin() const;

  /// The given modes as the matrix has them: zero where unknowns follow others.
  std::vector<Function> modes_of_matrix() const;

  /// Adds modes to a solution to make it orthogonal to them in L2: to one of the matrix's system, and to one on which
  /// the constraints have been imposed.
  void normalise(Vec x) const;
  void normalise_solution(Vec u) const;

  /// Subtracts modes from the source term of a right-hand side until it has solutions, and returns how much of each.
  std::vector<double> balance(Vec b) const;

  /// Throws if what balance() has removed matters to the solution x, unless the program has asked for its removal.
  void require_small(const std::vector<double>& imbalance, Mat matrix, Vec x) const;

 private:
  struct Basis {
    Basis(const FunctionSpace& space, const std::vector<Function>& modes, const char* option);
    void read();
    void reduce(const Reduction& reduction);

    const char* option;
    std::vector<Function> given;
    std::vector<Form> forms;           // the L2 product with each given mode
    std::vector<Handle<Vec>> modes;    // orthonormal in L2
    std::vector<Handle<Vec>> weights;  // those times the mass matrix
  };

  Basis right_, left_;
  std::shared_ptr<const Reduction> reduction_;
  std::optional<Basis> unreduced_;  // right_ before a reduction
  bool transpose_is_given_, removes_imbalance_;
  std::vector<std::int32_t> constrained_;
  FieldNorms norms_;
  std::vector<std::uint64_t> versions_;  // of the forms when they were read
};

}  // namespace weft::solvers
