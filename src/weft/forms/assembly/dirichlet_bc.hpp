#pragma once

#include <weft/forms/assembly/entity_selection.hpp>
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

  /// On the vertices, edges, faces and cells whose corners and centre lie `where`, as the mesh is now.
  DirichletBC(const FunctionSpace& space, const Expr& value, std::predicate<const Point&> auto where)
      : DirichletBC(select_entities(space.mesh(), PointPredicate(where)), space, value) {}
  DirichletBC(const FunctionSpace& space, const PointFunction& value, std::predicate<const Point&> auto where)
      : DirichletBC(select_entities(space.mesh(), PointPredicate(where)), space, value) {}

  const FunctionSpace& space() const;

  /// The constrained unknowns that this rank owns, as increasing local indices in the whole space.
  std::span<const std::int32_t> unknowns() const;

  /// Gives the constrained unknowns of a function of the whole space their values, and leaves the others.
  void apply(const Function& function) const;

 private:
  DirichletBC(const std::vector<CellEntities>& entities, const FunctionSpace& space, const Expr& value);
  DirichletBC(const std::vector<CellEntities>& entities, const FunctionSpace& space, const PointFunction& value);

  struct State;
  std::shared_ptr<const State> state_;
};

/// The union of the conditions' unknowns(). Throws unless each is a condition on `space` or on a part of it.
std::vector<std::int32_t> constrained_unknowns(const FunctionSpace& space, const std::vector<DirichletBC>& conditions);

}  // namespace weft
