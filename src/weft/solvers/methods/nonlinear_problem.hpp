#pragma once

#include <weft/solvers/methods/constraints.hpp>
#include <weft/solvers/methods/operators.hpp>

#include <petscvec.h>

#include <optional>
#include <string_view>

namespace weft::solvers {

/// The equations F(u) = 0 as functions of a Vec. Each call moves u there, with its constrained unknowns at their
/// prescribed values, and assembles only if that or anything else has changed the form. All calls are collective.
class NonlinearProblem {
 public:
  NonlinearProblem(Form residual, Function unknown, SystemMatrix jacobian, Options& options,
                   const SolverOptions& given);

  const Function& unknown() const { return unknown_; }
  Constraints& constraints() { return constraints_; }
  const SystemMatrix& jacobian() const { return jacobian_; }
  Operators& operators() { return operators_; }

  /// How many matrices have been assembled so far.
  int assemblies() const { return jacobian_.assemblies() + operators_.assemblies(); }

  /// Brings the matrices up to date with the unknown.
  void linearise();

  void move_to(Vec x);

  /// The residual is zero in constrained rows, and balanced against the null space.
  void evaluate(Vec x, Vec residual);

  /// About how much of the residual at x is rounding error, entry by entry.
  void estimate_rounding(Vec x, Vec error);

  /// Throws, naming the cell, if the latest residual was not finite.
  void require_finite_residual(std::string_view what);

  /// Throws if the latest residual, at the solution x, was out of balance.
  void require_balance(Vec x) const;

 private:
  Form residual_form_;
  Function unknown_;
  Constraints constraints_;
  SystemMatrix jacobian_;
  Operators operators_;
  Vector residual_;
  std::vector<double> imbalance_;  // of that
  std::optional<std::uint64_t> residual_version_;
};

}  // namespace weft::solvers
