#pragma once

#include <weft/mesh/mesh.hpp>

// The facets of an extruded mesh, from those of its base. All that takes a mesh is collective.
namespace weft::meshing {

/// Vertical, bottom or top.
FacetKind kind_of_facet(CellType extruded, int facet);

/// The symmetry of a quadrilateral that stands on a reversed edge. Walls have no other but the first.
int mirrored_wall();

/// Those that stand on some facets of the base.
std::vector<FacetGroup> sides_over(const Mesh& extruded, const std::vector<FacetGroup>& below);

/// The bottoms or the tops of some columns of each block, or of all.
std::vector<FacetGroup> lids_over(const Mesh& extruded, FacetKind kind, const std::optional<Tags>& cell_tags = {});

/// One pairing for each of the base's, and then one within the columns of each block, if they have several layers.
std::vector<InteriorFacets> extruded_pairings(const Mesh& extruded);

/// The interior facets that stand on some of the base's.
std::vector<InteriorFacetGroup> walls_over(const Mesh& extruded, const std::vector<InteriorFacetGroup>& below);

/// Those between the layers of some columns, or of all.
std::vector<InteriorFacetGroup> floors_over(const Mesh& extruded, const std::optional<Tags>& cell_tags);

}  // namespace weft::meshing
