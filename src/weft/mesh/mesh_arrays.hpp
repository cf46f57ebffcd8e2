#pragma once

#include <weft/mesh/cell_type.hpp>

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace weft {

/// Cells of one type, in any orientation.
struct CellArray {
  CellType type;
  std::vector<std::int64_t> vertices;  ///< vertex numbers, with shape (cells, vertex_count(type))
  std::vector<std::int64_t> numbers;   ///< if empty, cells count from 0 through all the arrays of a mesh

  /// Where the nodes of curved or periodic cells lie, with shape (cells, nodes of one, geometric_dimension). They are
  /// equally spaced on the reference cell. A simplex lists its vertices, then the nodes inside each edge and each face,
  /// as entity_vertices() orders them. A quadrilateral or hexahedron lists rows from vertex 0 to 1, going towards
  /// vertex 3 and then upwards. A prism lists triangles from the bottom up.
  std::vector<double> points;

  std::vector<std::int64_t> shifts;  ///< one for each of `vertices`, if the mesh has_shifts
};

struct TaggedCells {
  int number;
  std::string name;
  std::vector<std::int64_t> cells;  ///< cell numbers
};

struct TaggedFacets {
  int number;
  std::string name;
  std::vector<std::int64_t> vertices;  ///< vertex numbers, with shape (facets, vertices of a facet)
  /// Where cells have faces of both shapes, `vertices` lists only the triangles, and this the others.
  std::vector<std::int64_t> quadrilaterals;
  /// One for each entry of those lists, if the mesh has_shifts.
  std::vector<std::int64_t> vertex_shifts, quadrilateral_shifts;
};

/// A mesh, or one rank's slice of it, as plain data. Numbers may have gaps and come in any order.
struct MeshArrays {
  int geometric_dimension = 0;
  std::vector<double> coordinates;  ///< shape (vertices, geometric_dimension); empty if the cells have points
  std::vector<CellArray> cells;
  std::vector<TaggedCells> cell_groups;
  std::vector<TaggedFacets> facet_groups;
  std::vector<std::int64_t> vertex_numbers;  ///< if empty, vertices count from 0

  /// From 2 on the cells are curved, and need points.
  int geometry_degree = 1;

  /// Vertices that become one, under the lowest of their numbers, which makes the mesh periodic.
  std::vector<std::array<std::int64_t, 2>> periodic_pairs;

  /// Whether that has been done, as in a slice of a periodic mesh. The cells then need points.
  bool is_joined = false;

  /// Whether a joined mesh is so narrow that different edges have the same ends. Each mention of a vertex then has a
  /// shift, which says which copy is meant: i + 1024 j + 1024^2 k for the one that lies i, j and k periods away. Edges,
  /// faces and cells are the same if their vertices are, and the differences between their shifts.
  bool has_shifts = false;

  bool has_points() const { return geometry_degree != 1 || is_joined; }
};

}  // namespace weft
