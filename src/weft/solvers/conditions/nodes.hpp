#pragma once

#include <weft/forms/assembly/dirichlet_bc.hpp>
#include <weft/solvers/conditions/multi_point_constraint.hpp>

#include <span>
#include <string>
#include <string_view>
#include <vector>

// From geometry to the unknowns of a Lagrange field, or of a part of one. A node is named by its first unknown, which
// those of the other components follow.
namespace weft::solvers {

void require_lagrange(const FunctionSpace& space, std::string_view condition);

std::int64_t global_unknown(const FunctionSpace& space, std::int32_t local);

/// As in "(0.5, 1)".
std::string point_text(const Point& point, int dimension);

/// The nodes on the closure of tagged facets that this rank owns.
struct FacetNodes {
  /// Collective.
  FacetNodes(const FunctionSpace& field, const Tags& tags);

  FunctionSpace space;                 ///< of a scalar for each axis, with the field's nodes
  std::vector<std::int32_t> numbers;   ///< in that space's layout, increasing
  std::vector<std::int32_t> unknowns;  ///< local, in the field's whole space
  std::vector<Point> positions;
};

/// What a condition prescribes now for some of its unknowns. Collective.
std::vector<double> prescribed_values(const DirichletBC& condition, std::span<const std::int32_t> unknowns);

/// For each of this rank's points, the nodes whose basis functions are not zero there, with their values. A point
/// outside the mesh has none. Collective.
AdjacencyList<TieTerm> basis_at(const FunctionSpace& field, std::span<const Point> points);

}  // namespace weft::solvers
