#include <weft/mesh/facet_shape.hpp>

namespace weft::meshing {

EntityCentres::EntityCentres(const CellShapes& cells, int dim, int entity) : cells_(cells) {
  const CellType type = cells.element().type();
  corner_ = entity_vertices(type, dim)[entity][0];
  basis_ = cells.element().evaluate(Embedding(type, dim, entity)(reference_centre(entity_type(type, dim, entity))));
}

Point EntityCentres::operator()(std::int32_t cell) const {
  const Point first = cells_.vertex(cell, corner_);
  Point centre = first;
  for (int k = 0; k < std::ssize(basis_); ++k) {
    if (std::abs(basis_[k].value) > 1e-12) centre = centre + basis_[k].value * (cells_.node(cell, k) - first);
  }
  return centre;
}

FacetShapes::FacetShapes(const CellShapes& cells, int facet)
    : cells_(cells),
      distance_(facet_distances(cells.element().type())[facet]),
      centres_(cells, cells.element().dimension() - 1, facet) {}

Point FacetShapes::normal(std::int32_t cell) const {
  const Frame frame = CellShape(cells_, cell).frame(centres_.basis());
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
