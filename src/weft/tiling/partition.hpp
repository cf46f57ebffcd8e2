#pragma once

#include <weft/base/adjacency_list.hpp>

#include <cstdint>
#include <vector>

namespace weft::tiling {

/// The part of each vertex, so that parts have equal sizes and few edges join them. From METIS, which needs every edge
/// listed once at each end, and none from a vertex to itself.
std::vector<int> partition_graph(const AdjacencyList<std::int32_t>& graph, int parts);

/// An undirected graph as partition_graph() needs it, from one in which edges may repeat or be loops.
AdjacencyList<std::int32_t> simple_graph(const AdjacencyList<std::int32_t>& graph);

}  // namespace weft::tiling
