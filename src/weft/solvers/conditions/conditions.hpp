#pragma once

#include <weft/forms/assembly/dirichlet_bc.hpp>
#include <weft/solvers/conditions/multi_point_constraint.hpp>

#include <initializer_list>
#include <utility>
#include <variant>
#include <vector>

namespace weft {

using AnyCondition = std::variant<DirichletBC, MultiPointConstraint>;

/// The conditions of a problem, of any kinds: `{inlet, periodic}`.
class Conditions {
 public:
  Conditions() = default;
  Conditions(std::initializer_list<DirichletBC> conditions) : dirichlet_(conditions) {}
  Conditions(std::initializer_list<AnyCondition> conditions) : Conditions(std::vector(conditions)) {}
  template <std::convertible_to<AnyCondition> Kind>
  Conditions(const std::vector<Kind>& conditions) {
    for (const Kind& condition : conditions) push_back(condition);
  }

  void push_back(const AnyCondition& condition);

  /// Adds a DirichletBC with these arguments.
  template <class... Arguments>
  void emplace_back(Arguments&&... arguments) {
    dirichlet_.emplace_back(std::forward<Arguments>(arguments)...);
  }

  bool empty() const { return dirichlet_.empty() && multi_point_.empty(); }
  const std::vector<DirichletBC>& dirichlet() const { return dirichlet_; }
  const std::vector<MultiPointConstraint>& multi_point() const { return multi_point_; }

  /// For calls that take only Dirichlet conditions. Throws if there are others.
  operator const std::vector<DirichletBC>&() const;

 private:
  std::vector<DirichletBC> dirichlet_;
  std::vector<MultiPointConstraint> multi_point_;
};

}  // namespace weft
