#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace weft {

/// What to take from an XDMF file, where it offers a choice.
struct XdmfOptions {
  /// The name of the grid that is the mesh.
  std::string grid;

  /// More XDMF files with tags for the same mesh, such as the one that holds its facets.
  std::vector<std::filesystem::path> tag_files;

  /// The name of the attribute, or of its grid, that holds the tags. "" asks for none.
  std::optional<std::string> cell_tags, facet_tags;

  bool operator==(const XdmfOptions&) const = default;
};

}  // namespace weft
