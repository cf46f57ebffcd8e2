#pragma once

#include <weft/io/gmsh/contents.hpp>

#include <map>
#include <utility>
#include <vector>

namespace weft::gmsh::version4 {

struct Entity {
  std::vector<int> groups;
  std::vector<int> partitions;
};

struct Entities {
  std::map<std::pair<int, int>, Entity> known;  ///< by dimension and number
  std::int64_t partitions = 0;
};

/// The dimension of a model that has physical groups, but only of lower dimensions. For any other it is 0.
int ungrouped_dimension(const Entities& entities);

void read_entities(Scanner& in, Entities& entities);
void read_partitioned_entities(Scanner& in, Entities& entities);
void read_nodes(Scanner& in, Contents& contents);
void read_elements(Scanner& in, const Entities& entities, Contents& contents);

}  // namespace weft::gmsh::version4
