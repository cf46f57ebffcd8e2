#pragma once

#include <weft/forms/assembly/dirichlet_bc.hpp>
#include <weft/forms/assembly/vector.hpp>
#include <weft/forms/language/form.hpp>
#include <weft/solvers/methods/reduction.hpp>

#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace weft::solvers {

/// The unknowns that a system's conditions prescribe or make follow others, with their values. Collective.
class Constraints {
 public:
  /// A reduction must have been made with these Dirichlet conditions.
  Constraints(const FunctionSpace& space, std::vector<DirichletBC> conditions,
              std::shared_ptr<const Reduction> reduction = nullptr);

  /// Those that this rank owns, in increasing order.
  const std::vector<std::int32_t>& unknowns() const { return unknowns_; }
  const std::shared_ptr<const Reduction>& reduction() const { return reduction_; }

  /// Evaluates the conditions. The values then stay, even if they were taken from the function being solved for.
  void evaluate();
  bool are_homogeneous() const;

  /// Sets the constrained ones among all owned unknowns to their values, or to zero.
  void impose(std::span<double> unknowns) const;
  void impose(const op2::Dat<double>& unknowns) const;
  void clear(std::span<double> unknowns) const;

  /// Hands the entries of constrained unknowns in a residual on to their masters, if any, and leaves zeros.
  void reduce(const op2::Dat<double>& residual) const;

  /// Subtracts from a right-hand side what a bilinear form, the same in every call, gives for the move of the
  /// constrained unknowns from `start` (or zero) to their values. Returns false if they are there already.
  bool lift(const Form& bilinear, const Vector& right_hand_side,
            std::optional<std::span<const double>> start = std::nullopt);

 private:
  FunctionSpace space_;
  std::vector<DirichletBC> conditions_;
  std::shared_ptr<const Reduction> reduction_;
  std::vector<std::int32_t> unknowns_;
  std::vector<double> values_;  // of those unknowns, when all others are zero
  std::optional<Function> move_;
  std::optional<Form> lifting_;  // the bilinear form at move_
};

}  // namespace weft::solvers
