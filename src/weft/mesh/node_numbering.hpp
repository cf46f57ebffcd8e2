#pragma once

#include <weft/mesh/mesh.hpp>
#include <weft/mesh/points.hpp>

#include <span>
#include <string>
#include <vector>

// Numbers for nodes that cells share through their vertices, edges and faces.
namespace weft::meshing {

/// The entries of a cell's row of nodes that lie inside one of its entities.
struct EntityEntries {
  int dim, entity;
  /// In the order of their numbers, for each symmetry that may be the entity's least one.
  std::vector<std::vector<int>> entries;
};

struct NodePattern {
  std::vector<op2::SegmentOrders> segments() const;

  int arity = 0;
  std::vector<EntityEntries> entities;
  std::vector<int> everywhere;  ///< the entries that are the same nodes in all cells of the mesh
};

/// How many of an entity's symmetries may be its least. A simplex is sorted, so there it is always the first.
int orientation_count(CellType cell, int dim, int entity);

/// For each of those, the cell's `nodes` at the points that a reference cell of the entity's shape has `inside`.
std::vector<std::vector<int>> oriented_nodes(CellType cell, int dim, int entity, std::span<const Point> inside,
                                             std::span<const Point> nodes);

/// A map from each block of cells to one new set. The nodes of an entity are consecutive and belong to its owner, and
/// entities go by first touch. Errors name the `subject`. Collective.
std::vector<op2::Map> number_nodes(const Mesh& mesh, const std::vector<NodePattern>& patterns,
                                   const std::string& subject);

/// Throws if a rank would hold too many unknowns. Collective.
void check_unknown_limit(std::int64_t local_unknowns, const std::string& subject);

}  // namespace weft::meshing
