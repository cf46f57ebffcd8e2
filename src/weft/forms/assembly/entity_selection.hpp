#pragma once

#include <weft/forms/assembly/function.hpp>

#include <functional>
#include <vector>

// Where a condition holds. All is collective.
namespace weft {

/// Says whether a point belongs.
using PointPredicate = std::function<bool(const Point&)>;

/// The entity with one local number in each of some cells.
struct CellEntities {
  int block, dim, local;
  op2::Subset cells;
};

std::vector<CellEntities> select_entities(const Mesh& mesh, const Tags& tags);

/// The vertices, edges, faces and cells whose corners and centre all belong, and the exterior facets along a
/// curved side whose corners do. Throws if there is none, or if it is ambiguous whether an exterior facet is meant.
std::vector<CellEntities> select_entities(const Mesh& mesh, const PointPredicate& belongs);

}  // namespace weft
