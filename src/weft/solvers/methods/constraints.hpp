#pragma once

#include <weft/forms/assembly/dirichlet_bc.hpp>
#include <weft/forms/assembly/vector.hpp>
#include <weft/forms/language/form.hpp>

#include <optional>
#include <span>
#include <vector>

namespace weft::solvers {

/// The unknowns that a system's Dirichlet conditions prescribe, with their values. Collective, but for spans.
class Constraints {
 public:
  Constraints(const FunctionSpace& space, std::vector<DirichletBC> conditions);

  /// Evaluates the conditions. The values then stay, even if they were taken from the function being solved for.
  void evaluate();

  /// Sets the constrained ones among all owned unknowns to their values, or to zero.
  void impose(std::span<double> unknowns) const;
  void impose(const op2::Dat<double>& unknowns) const;
  void clear(std::span<double> unknowns) const;
  void clear(const op2::Dat<double>& unknowns) const;

  /// Subtracts from a right-hand side what a bilinear form, the same in every call, gives for the move of the
  /// constrained unknowns from `start` (or zero) to their values. Returns false if they are there already.
  bool lift(const Form& bilinear, const Vector& right_hand_side, std::span<const double> start = {});

 private:
  FunctionSpace space_;
  std::vector<DirichletBC> conditions_;
  std::vector<std::int32_t> unknowns_;
  std::vector<double> values_;  // of those unknowns
  std::optional<Function> move_;
  std::optional<Form> lifting_;  // the bilinear form at move_
};

}  // namespace weft::solvers
