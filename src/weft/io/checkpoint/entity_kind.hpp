#pragma once

#include <weft/io/checkpoint/file_order.hpp>
#include <weft/mesh/mesh.hpp>

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace weft::checkpointing {

/// An entity, as one of the cells that have it sees it.
struct EntityInCell {
  int block;
  std::int32_t cell;
  int local;        ///< its number within the cell
  int orientation;  ///< the symmetry that lists its vertices as all cells agree to
};

/// The entities of a mesh that have one shape. In a file each is a row of the arrays that are called after the shape.
class EntityKind {
 public:
  /// Some of the mesh's cells, or of their parts, have that shape.
  EntityKind(Mesh mesh, CellType shape) : mesh_(std::move(mesh)), shape_(shape) {}

  /// In the order of CellType.
  static std::vector<EntityKind> all(const Mesh& mesh);

  /// One entity that stands for all cells, and so holds the values of Real.
  static EntityKind whole(const Mesh& mesh) { return EntityKind(mesh); }

  std::optional<CellType> shape() const { return shape_; }
  int dimension() const { return shape_ ? weft::dimension(*shape_) : mesh_.dimension(); }
  std::string name() const { return std::string(shape_ ? weft::name(*shape_) : "mesh"); }

  /// The type of some cell that has such an entity, and that entity's number within it.
  std::pair<CellType, int> example() const;

  /// Cells go by their numbers, and other entities by their vertices'. Kept by the mesh. Collective.
  const FileOrder& order() const;

  /// Visits each entity that this rank owns, and says which of the local rows of order() it is. Cells and vertices
  /// have their local indices for that. Collective.
  void for_each_owned(const std::function<void(const EntityInCell&, std::int32_t row)>& visit) const;

 private:
  explicit EntityKind(Mesh mesh) : mesh_(std::move(mesh)) {}

  bool is_cell() const { return dimension() == mesh_.dimension(); }
  int cell_block() const;
  FileOrder make_order() const;

  Mesh mesh_;
  std::optional<CellType> shape_;
};

/// The shapes that the entities of one dimension have in cells of these types, in the order of CellType.
std::vector<CellType> entity_shapes(const std::vector<CellType>& cells, int dim);

std::vector<CellType> cell_types(const Mesh& mesh);

}  // namespace weft::checkpointing
