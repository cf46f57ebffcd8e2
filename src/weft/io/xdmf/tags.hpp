#pragma once

#include <weft/io/xdmf/grid.hpp>
#include <weft/mesh/mesh_arrays.hpp>

#include <span>

namespace weft::xdmf {

/// Where to look for the tags of a mesh.
struct TagSources {
  const Grid& mesh;
  std::span<const Grid> same_file, tag_files;
  bool is_only_mesh;  ///< so that no other one can own a grid of facets
};

/// Add the groups to arrays that hold all the points of a mesh, from the attribute or grid of that name or else from
/// the only one that fits.
void add_cell_groups(MeshArrays& arrays, const TagSources& sources, const std::optional<std::string>& name);
void add_facet_groups(MeshArrays& arrays, const TagSources& sources, const std::optional<std::string>& name);

}  // namespace weft::xdmf
