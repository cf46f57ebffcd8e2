#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace weft {

enum class CellType : std::uint8_t { interval, triangle, tetrahedron };

std::string_view name(CellType type);
int dimension(CellType type);
int vertex_count(CellType type);

/// The vertices of each of the reference cell's entities of dimension `dim`, in increasing order. Entities are
/// numbered as in Basix; the reference simplex has vertex 0 at the origin and vertex i + 1 at the end of axis i.
const std::vector<std::vector<int>>& entity_vertices(CellType type, int dim);

}  // namespace weft
