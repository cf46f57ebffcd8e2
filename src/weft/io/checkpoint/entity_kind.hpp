#pragma once

#include <weft/io/checkpoint/file_order.hpp>
#include <weft/mesh/mesh.hpp>

#include <string>
#include <vector>

namespace weft::checkpointing {

/// The entities of a mesh that have one shape. In a file each is a row of the arrays that are called after the shape.
class EntityKind {
 public:
  /// The entities of a dimension below that of the cells.
  static EntityKind of_dimension(const Mesh& mesh, int dim) { return {mesh, dim, -1}; }
  static EntityKind of_block(const Mesh& mesh, int block) { return {mesh, mesh.dimension(), block}; }
  static std::vector<EntityKind> all(const Mesh& mesh);

  int dimension() const { return dim_; }
  std::string name() const;

  /// The type of some cell that has such entities.
  CellType cell_type() const { return mesh_.blocks()[is_cell() ? block_ : 0].type; }

  /// Cells go by their numbers, and other entities by their vertices'. Kept by the mesh. Collective.
  const FileOrder& order() const;

  /// Calls `visit(block, cell, entity within the cell, local index)` once for each entity that this rank owns.
  /// Collective.
  template <class Visitor>
  void for_each_owned(const Visitor& visit) const {
    if (is_cell()) {
      for (std::int32_t cell = 0, cells = owned_count(); cell < cells; ++cell) visit(block_, cell, 0, cell);
      return;
    }
    std::vector<bool> seen(owned_count());
    for (int block = 0; const op2::Map& map : mesh_.entities(dim_).from_cells) {
      for (std::int32_t cell = 0, cells = map.from().size(); cell < cells; ++cell) {
        for (int local = 0; local < map.arity(); ++local) {
          const std::int32_t entity = map.row(cell)[local];
          if (entity >= std::ssize(seen) || seen[entity]) continue;
          seen[entity] = true;
          visit(block, cell, local, entity);
        }
      }
      ++block;
    }
  }

  /// Collective.
  std::int32_t owned_count() const;

 private:
  EntityKind(Mesh mesh, int dim, int block) : mesh_(std::move(mesh)), dim_(dim), block_(block) {}
  bool is_cell() const { return block_ >= 0; }

  Mesh mesh_;
  int dim_, block_;
};

/// What a file calls the simplex of a dimension from 0 to 3.
std::string simplex_name(int dim);

}  // namespace weft::checkpointing
