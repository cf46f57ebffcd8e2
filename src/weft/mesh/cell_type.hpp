#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace weft {

/// The shapes of cells and of their parts, by increasing dimension. Vertices are in the order of Gmsh: round a
/// quadrilateral, and round the bottom and then likewise round the top of a hexahedron or prism.
enum class CellType : std::uint8_t { point, interval, triangle, quadrilateral, tetrahedron, hexahedron, prism };

std::string_view name(CellType type);
int dimension(CellType type);
int vertex_count(CellType type);
inline bool is_simplex(CellType type) { return vertex_count(type) == dimension(type) + 1; }

/// The vertices of each of the reference cell's entities of dimension `dim`. A simplex has vertex 0 at the origin and
/// vertex i + 1 at the end of axis i, numbers its entities as Basix does, and lists their vertices in increasing order.
const std::vector<std::vector<int>>& entity_vertices(CellType type, int dim);

CellType entity_type(CellType type, int dim, int entity);
inline CellType facet_type(CellType type, int facet) { return entity_type(type, dimension(type) - 1, facet); }
int facet_count(CellType type);

}  // namespace weft
