#pragma once

#include <weft/io/gmsh/element_type.hpp>
#include <weft/mesh/mesh_arrays.hpp>

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace weft::gmsh {

/// The simplices of one dimension, and its physical groups.
struct Elements {
  std::vector<std::int64_t> numbers;
  std::vector<std::int64_t> nodes;                  ///< shape (elements, dimension + 1)
  std::map<int, std::vector<std::int64_t>> groups;  ///< positions in `numbers`
  std::map<int, std::string> group_names;
  const ElementType* unsupported = nullptr;  ///< another type of this dimension that the file holds
};

/// What a file of any version says.
struct Contents {
  std::vector<std::int64_t> node_numbers;
  std::vector<double> coordinates;   ///< shape (nodes, 3)
  std::array<Elements, 4> elements;  ///< by dimension
  int ungrouped_dimension = 0;       ///< of a model whose elements Gmsh may have left out, for want of a group
};

/// Reads the dimension of an entity or a group.
int read_dimension(Scanner& in);

/// Reads the number of a physical group. Its sign only gives an orientation, and 0 stands for none.
int read_group(Scanner& in);

/// Reads the position of a node.
void read_point(Scanner& in, Contents& contents);

MeshArrays to_arrays(Contents contents);

}  // namespace weft::gmsh
