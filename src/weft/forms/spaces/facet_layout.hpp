#pragma once

#include <weft/forms/spaces/layout.hpp>

#include <optional>

namespace weft {

/// A layout's nodes as interior facets reach them. On several ranks, a facet's cell may lie on another rank, so its
/// nodes are in a wider set: the same owned ones, and more ghosts. Forms without such integrals never
/// pay for those.
struct FacetLayout {
  /// For each of the mesh's interior_facets(), those of a facet's first cell and then those of its second.
  std::vector<op2::Map> facet_nodes;
  std::vector<op2::Map> cell_nodes;  ///< per cell block

  /// Between the owned nodes of the two sets, where these differ.
  struct Bridge {
    op2::Map to_narrow, to_wide;
  };
  std::optional<Bridge> bridge;
};

/// Collective.
FacetLayout::Bridge bridge_between(const op2::Set& narrow, const op2::Set& wide);

/// Made on first use, and kept by the mesh. Collective.
const FacetLayout& facet_layout_of(const Mesh& mesh, const Layout& layout);

}  // namespace weft
