#pragma once

#include <weft/mesh/mesh.hpp>

namespace weft::meshing {

/// The same for equal lists, and different for others.
std::string key_of_tags(const std::optional<Tags>& tags);

/// Throws unless the mesh tells facets of this kind from others.
void require_facet_kind(const Mesh& mesh, FacetKind kind);

/// The groups of the base that some interior facets of an extruded mesh stand on. Throws if the tags name the bottom,
/// the top or the boundary.
Tags interior_tags_below(const Mesh& extruded, const Tags& tags);

}  // namespace weft::meshing
