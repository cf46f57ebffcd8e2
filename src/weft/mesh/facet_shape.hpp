#pragma once

#include <weft/mesh/cell_shape.hpp>

namespace weft::meshing {

/// The centre of one vertex, edge, face or interior of each of some cells. Axes along which the entity's nodes agree
/// keep their value to the bit, so that `x[0] == 0.3` holds on such a side.
class EntityCentres {
 public:
  EntityCentres(const CellShapes& cells, int dim, int entity);

  Point operator()(std::int32_t cell) const;
  const GeometryElement::Basis& basis() const { return basis_; }

 private:
  const CellShapes& cells_;
  int corner_;
  GeometryElement::Basis basis_;
};

/// One facet of each of some cells.
class FacetShapes {
 public:
  FacetShapes(const CellShapes& cells, int facet);

  Point centre(std::int32_t cell) const { return centres_(cell); }

  /// The outward unit normal at the centre. On a surface it is tangent to the cell.
  Point normal(std::int32_t cell) const;

  /// The box round the facet's nodes.
  Box node_box(std::int32_t cell) const;

 private:
  const CellShapes& cells_;
  FacetDistance distance_;
  EntityCentres centres_;
};

}  // namespace weft::meshing
