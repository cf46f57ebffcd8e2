#pragma once

#include <weft/io/gmsh/element_type.hpp>
#include <weft/io/gmsh/periodic.hpp>

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace weft::gmsh {

/// The elements of one type, and the rows that each physical group has of them.
struct GroupedBlock : reading::Block {
  std::map<int, std::vector<std::int64_t>> groups;
};

/// The elements of one dimension.
struct Elements {
  /// Adds the block if it is new.
  GroupedBlock& block_of(const ElementType& type);

  std::vector<GroupedBlock> blocks;  ///< none of them empty
  std::map<int, std::string> group_names;
};

/// What a file of any version says.
struct Contents {
  std::vector<std::int64_t> node_numbers;
  std::vector<double> coordinates;   ///< shape (nodes, 3)
  std::array<Elements, 4> elements;  ///< by dimension
  std::vector<NodePair> periodic_pairs;
  bool has_periodic_links = false;
  int ungrouped_dimension = 0;  ///< of a model whose elements Gmsh may have left out, for want of a group
};

/// Reads the dimension of an entity or a group.
int read_dimension(Scanner& in);

/// Reads the number of a physical group. Its sign only gives an orientation, and 0 stands for none.
int read_group(Scanner& in);

/// Reads the position of a node.
void read_point(Scanner& in, Contents& contents);

MeshArrays to_arrays(Contents contents);

}  // namespace weft::gmsh
