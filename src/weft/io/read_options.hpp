#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace weft {

/// What to take from a mesh file, where it offers a choice. All but `periodic` are for XDMF.
struct ReadOptions {
  /// The name of the grid that is the mesh.
  std::string grid;

  /// More XDMF files with tags for the same mesh, such as the one that holds its facets.
  std::vector<std::filesystem::path> tag_files;

  /// The name of the attribute, or of its grid, that holds the tags. "" asks for none.
  std::optional<std::string> cell_tags, facet_tags;

  /// Whether to join the nodes that a Gmsh file lists as periodic copies of each other.
  bool periodic = true;

  bool operator==(const ReadOptions&) const = default;
};

}  // namespace weft
