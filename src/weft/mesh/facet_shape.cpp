#include <weft/mesh/facet_shape.hpp>

namespace weft::meshing {

FacetShapes::FacetShapes(const CellShapes& cells, int facet)
    : cells_(cells), distance_(facet_distances(cells.element().type())[facet]) {
  const CellType type = cells.element().type();
  const int dim = dimension(type) - 1;
  basis_ = cells.element().evaluate(Embedding(type, dim, facet)(reference_centre(entity_type(type, dim, facet))));
}

Point FacetShapes::normal(std::int32_t cell) const {
  const Frame frame = CellShape(cells_, cell).frame(basis_);
  Point inward{};
  for (int axis = 0; axis < cells_.element().dimension(); ++axis)
    inward = inward + distance_.gradient[axis] * frame.dual(axis);
  return (-1 / std::sqrt(dot(inward, inward))) * inward;
}

Box FacetShapes::node_box(std::int32_t cell) const {
  Box box;
  for (int k = 0; k < cells_.element().node_count(); ++k) {
    if (distance_(cells_.element().nodes()[k]) < 1e-12) box.include(cells_.node(cell, k));
  }
  return box;
}

}  // namespace weft::meshing
