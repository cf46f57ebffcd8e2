#pragma once

#include <weft/io/gmsh/contents.hpp>

#include <map>
#include <utility>
#include <vector>

namespace weft::gmsh::version4 {

/// The physical groups of each geometric entity, by its dimension and number.
using Entities = std::map<std::pair<int, int>, std::vector<int>>;

void read_entities(Scanner& in, Entities& entities);
void read_partitioned_entities(Scanner& in, Entities& entities);
void read_nodes(Scanner& in, Contents& contents);
void read_elements(Scanner& in, const Entities& entities, Contents& contents);

}  // namespace weft::gmsh::version4
