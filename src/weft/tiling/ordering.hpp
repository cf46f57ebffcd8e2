#pragma once

#include <weft/base/adjacency_list.hpp>

#include <cstdint>
#include <span>
#include <vector>

namespace weft::tiling {

/// The vertices of an undirected graph front by front, so that a sweep soon meets each one's neighbours again. Within
/// each of the `parts`, the fronts move towards the border with other parts, whose vertices so come last.
std::vector<std::int32_t> frontal_order(const AdjacencyList<std::int32_t>& graph, std::span<const int> parts);

}  // namespace weft::tiling
