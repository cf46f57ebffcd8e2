#pragma once

#include <weft/mesh/cell_type.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace weft {

/// Cells of one type, in any orientation.
struct CellArray {
  CellType type;
  std::vector<std::int64_t> vertices;  ///< vertex numbers, with shape (cells, vertex_count(type))
  std::vector<std::int64_t> numbers;   ///< if empty, cells count from 0 through all the arrays of a mesh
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
};

/// A mesh, or one rank's slice of it, as plain data. Numbers may have gaps and come in any order.
struct MeshArrays {
  int geometric_dimension = 0;
  std::vector<double> coordinates;  ///< shape (vertices, geometric_dimension)
  std::vector<CellArray> cells;
  std::vector<TaggedCells> cell_groups;
  std::vector<TaggedFacets> facet_groups;
  std::vector<std::int64_t> vertex_numbers;  ///< if empty, vertices count from 0
};

}  // namespace weft
