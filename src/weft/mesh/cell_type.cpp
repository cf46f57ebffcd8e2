#include <weft/mesh/cell_type.hpp>

#include <weft/base/fail.hpp>

#include <array>

namespace weft {
namespace {

struct Connectivity {
  std::string_view name;
  std::vector<std::vector<std::vector<int>>> entities;  // by dimension
};

const Connectivity& connectivity(CellType type) {
  static const std::array<Connectivity, 7> cells{{
      {"point", {{{0}}}},
      {"interval", {{{0}, {1}}, {{0, 1}}}},
      {"triangle", {{{0}, {1}, {2}}, {{1, 2}, {0, 2}, {0, 1}}, {{0, 1, 2}}}},
      {"quadrilateral", {{{0}, {1}, {2}, {3}}, {{0, 3}, {1, 2}, {0, 1}, {3, 2}}, {{0, 1, 2, 3}}}},
      {"tetrahedron",
       {{{0}, {1}, {2}, {3}},
        {{2, 3}, {1, 3}, {1, 2}, {0, 3}, {0, 2}, {0, 1}},
        {{1, 2, 3}, {0, 2, 3}, {0, 1, 3}, {0, 1, 2}},
        {{0, 1, 2, 3}}}},
      {"hexahedron",
       {{{0}, {1}, {2}, {3}, {4}, {5}, {6}, {7}},
        {{0, 1}, {3, 2}, {4, 5}, {7, 6}, {0, 3}, {1, 2}, {4, 7}, {5, 6}, {0, 4}, {1, 5}, {3, 7}, {2, 6}},
        {{0, 3, 7, 4}, {1, 2, 6, 5}, {0, 1, 5, 4}, {3, 2, 6, 7}, {0, 1, 2, 3}, {4, 5, 6, 7}},
        {{0, 1, 2, 3, 4, 5, 6, 7}}}},
      {"prism",
       {{{0}, {1}, {2}, {3}, {4}, {5}},
        {{1, 2}, {0, 2}, {0, 1}, {4, 5}, {3, 5}, {3, 4}, {0, 3}, {1, 4}, {2, 5}},
        {{1, 2, 5, 4}, {0, 2, 5, 3}, {0, 1, 4, 3}, {0, 1, 2}, {3, 4, 5}},
        {{0, 1, 2, 3, 4, 5}}}},
  }};
  const auto index = static_cast<std::size_t>(type);
  if (index >= cells.size()) fail("there is no cell type {}", index);
  return cells[index];
}

}  // namespace

std::string_view name(CellType type) { return connectivity(type).name; }
int dimension(CellType type) { return static_cast<int>(connectivity(type).entities.size()) - 1; }
int vertex_count(CellType type) { return static_cast<int>(connectivity(type).entities[0].size()); }
int facet_count(CellType type) { return static_cast<int>(entity_vertices(type, dimension(type) - 1).size()); }

const std::vector<std::vector<int>>& entity_vertices(CellType type, int dim) {
  if (dim < 0 || dim > dimension(type)) fail("{} cells have no entities of dimension {}", name(type), dim);
  return connectivity(type).entities[dim];
}

CellType entity_type(CellType type, int dim, int entity) {
  using enum CellType;
  if (dim == dimension(type)) return type;
  return std::array{point, interval, triangle, quadrilateral}[entity_vertices(type, dim)[entity].size() - 1];
}

}  // namespace weft
