#pragma once

#include <weft/mesh/cell_shape.hpp>

namespace weft::meshing {

/// One facet of each of some cells.
class FacetShapes {
 public:
  FacetShapes(const CellShapes& cells, int facet);

  Point centre(std::int32_t cell) const { return CellShape(cells_, cell).position(basis_); }

  /// The outward unit normal at the centre. On a surface it is tangent to the cell.
  Point normal(std::int32_t cell) const;

  /// The box round the facet's nodes.
  Box node_box(std::int32_t cell) const;

 private:
  const CellShapes& cells_;
  FacetDistance distance_;
  GeometryElement::Basis basis_;
};

}  // namespace weft::meshing
