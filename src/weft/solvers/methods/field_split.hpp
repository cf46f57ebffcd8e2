#pragma once

#include <weft/solvers/backend/handle.hpp>
#include <weft/solvers/backend/options.hpp>
#include <weft/solvers/solver_options.hpp>

#include <petscksp.h>

#include <string>
#include <vector>

namespace weft::solvers {

/// The fields that make up one split.
using Split = std::vector<FunctionSpace>;

/// Where a split's unknowns lie in a vector that holds those of `whole`. Collective.
Handle<IS> index_set(const Split& split, const Split& whole);

/// The splits of a field-split preconditioner, and of those nested in it. All calls are collective.
class FieldSplit {
 public:
  /// Whether the options ask for a split that Weft is to define. `path` is the prefix of a nested one's options.
  static bool is_wanted(const Options& options, const std::string& path = "");

  /// One split for each of several fields, or for each of fields_of() a single one, unless options such as
  /// `-pc_fieldsplit_0_fields 0,2` group them.
  FieldSplit(const Split& whole, Options& options, const std::string& path = "");

  const std::vector<Split>& splits() const { return splits_; }

  /// Hands the splits to a solver, named by their numbers and with their shares of the null spaces.
  void define(KSP ksp, const SolverOptions& given) const;

  /// Does the same for the nested ones. That sets the solver up, so its matrix must be assembled.
  void define_nested(KSP ksp, const SolverOptions& given) const;

 private:
  Split whole_;
  std::vector<Split> splits_;
  std::vector<FieldSplit> nested_;
  std::vector<std::size_t> nested_in_;  // the number of each one's split
};

/// Sets up a solver that splits fields, and returns the solvers of the splits.
std::vector<KSP> split_solvers(KSP ksp);

PC preconditioner_of(KSP ksp);

}  // namespace weft::solvers
