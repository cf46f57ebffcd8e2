#pragma once

#include <weft/solvers/backend/options.hpp>
#include <weft/solvers/methods/system_matrix.hpp>
#include <weft/solvers/solver_options.hpp>

#include <petscpc.h>

#include <list>

namespace weft::solvers {

/// Lets options name the preconditioner `pmg`, which is PETSc's `mg` on a DegreeHierarchy.
void register_pmg();

/// A form's matrices at ever lower degrees down to 1, and the transfers between them. All calls are collective.
class DegreeHierarchy {
 public:
  /// Whether there is one for this space and these conditions.
  static bool exists(const FunctionSpace& space, const SolverOptions& given);

  /// Also sets the defaults of the smoothers and the coarse solver.
  DegreeHierarchy(const SquareMatrix& finest, const std::vector<DirichletBC>& conditions, Options& options,
                  const SolverOptions& given);
  DegreeHierarchy(const DegreeHierarchy&) = delete;
  DegreeHierarchy& operator=(const DegreeHierarchy&) = delete;

  /// Gives its levels to a `pmg`, whose use it must outlast.
  void attach(PC pc);

  /// Brings the matrices up to date. The preconditioner calls it whenever PETSc sets that up.
  void update();

  /// How many matrices update() has had to assemble.
  int assemblies() const { return assemblies_; }

 private:
  struct Level {
    const Handle<Mat>& mat() const;

    Form form;
    std::vector<std::int32_t> constrained;
    Handle<Mat> prolongation;  ///< to the level above
    std::optional<Matrix> assembled{};
    std::optional<UnassembledMatrix> unassembled{};
  };

  void add_level(const Form& finer, const std::vector<std::int32_t>& constrained, std::optional<Evaluation> evaluation);
  void assemble(const Level& level) const;
  void carry_modes_down() const;

  std::list<Level> levels_;  // below the finest, downwards
  std::vector<Function> near_nullspace_;
  bool is_singular_;
  std::optional<std::uint64_t> version_;
  int assemblies_ = 0;
};

}  // namespace weft::solvers
