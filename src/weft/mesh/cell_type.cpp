#include <weft/mesh/cell_type.hpp>

#include <weft/base/fail.hpp>

#include <array>

namespace weft {
namespace {

struct ReferenceCell {
  std::string_view name;
  std::vector<std::vector<std::vector<int>>> entities;  // by dimension
};

const ReferenceCell& reference_cell(CellType type) {
  static const std::array<ReferenceCell, 3> cells{{
      {"interval", {{{0}, {1}}, {{0, 1}}}},
      {"triangle", {{{0}, {1}, {2}}, {{1, 2}, {0, 2}, {0, 1}}, {{0, 1, 2}}}},
      {"tetrahedron",
       {{{0}, {1}, {2}, {3}},
        {{2, 3}, {1, 3}, {1, 2}, {0, 3}, {0, 2}, {0, 1}},
        {{1, 2, 3}, {0, 2, 3}, {0, 1, 3}, {0, 1, 2}},
        {{0, 1, 2, 3}}}},
  }};
  const auto index = static_cast<std::size_t>(type);
  if (index >= cells.size()) fail("there is no cell type {}", index);
  return cells[index];
}

}  // namespace

std::string_view name(CellType type) { return reference_cell(type).name; }
int dimension(CellType type) { return static_cast<int>(reference_cell(type).entities.size()) - 1; }
int vertex_count(CellType type) { return static_cast<int>(reference_cell(type).entities[0].size()); }

const std::vector<std::vector<int>>& entity_vertices(CellType type, int dim) {
  if (dim < 0 || dim > dimension(type)) fail("{} cells have no entities of dimension {}", name(type), dim);
  return reference_cell(type).entities[dim];
}

}  // namespace weft
