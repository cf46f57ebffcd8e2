#pragma once

#include <weft/solvers/backend/options.hpp>
#include <weft/solvers/methods/degree_hierarchy.hpp>
#include <weft/solvers/methods/null_space.hpp>
#include <weft/solvers/methods/system_matrix.hpp>

#include <utility>

namespace weft::solvers {

/// A system's matrix, its null space, and the matrix that its preconditioner is made from. All calls are collective.
class Operators {
 public:
  /// Messages call the system's matrix `name`. `unknown` is that of Newton's method.
  Operators(SquareMatrix system, std::string name, Options& options, const SolverOptions& given,
            const std::optional<Function>& unknown = std::nullopt);

  const std::string& name() const { return name_; }
  const SquareMatrix& system() const { return system_; }
  const NullSpace& null_space() const { return null_space_; }

  /// The matrix of the preconditioner's form, or else the system's.
  const SquareMatrix& approximation() const { return approximation_; }
  bool has_separate_approximation() const { return has_own_form_; }

  /// Null unless the preconditioner is pmg.
  DegreeHierarchy* hierarchy() const { return hierarchy_.get(); }

  /// What PETSc's preconditioner gets: the approximation, made regular if it is to be factorised.
  const Handle<Mat>& preconditioning() const;

  /// Call before each solve. Returns whether the null space has changed, so that solvers must be made again.
  bool read_modes();

  /// Call whenever the system's matrix may have changed.
  void update();

  /// How often update() and the preconditioner have had to assemble.
  int assemblies() const;

 private:
  SquareMatrix system_, approximation_;
  std::string name_;
  NullSpace null_space_;
  std::optional<SystemMatrix> separate_;
  bool has_own_form_;
  std::unique_ptr<DegreeHierarchy> hierarchy_;
  std::optional<Handle<Mat>> pinned_;
  std::optional<PetscObjectState> checked_state_, pinned_state_;  // of the system and of the approximation
};

}  // namespace weft::solvers
