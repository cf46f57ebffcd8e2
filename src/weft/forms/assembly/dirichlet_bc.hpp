#pragma once

#include <weft/forms/assembly/function.hpp>
#include <weft/mesh/tags.hpp>

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace weft {

/// Prescribes a space, field or component on the closure of tagged facets. The value is evaluated each time that the
/// condition is applied, so it follows the Functions and Constants in it. All calls are collective.
class DirichletBC {
 public:
  DirichletBC(const FunctionSpace& space, const Expr& value, const Tags& tags);
  DirichletBC(const FunctionSpace& space, const PointFunction& value, const Tags& tags);

  const FunctionSpace& space() const;

  /// The constrained unknowns that this rank owns, as increasing local indices in the whole space.
  std::span<const std::int32_t> unknowns() const;

  /// Gives the constrained unknowns of a function of the whole space their values, and leaves the others.
  void apply(const Function& function) const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

/// The union of the conditions' unknowns(). Throws unless each is a condition on `space` or on a part of it.
std::vector<std::int32_t> constrained_unknowns(const FunctionSpace& space, const std::vector<DirichletBC>& conditions);

}  // namespace weft
