#pragma once

#include <weft/mesh/geometry_element.hpp>

#include <array>
#include <vector>

namespace weft::meshing {

/// A way to cut a reference cell into smaller ones, whose vertices are the nodes of its geometry element of degree 2.
struct CellCut {
  std::vector<std::vector<int>> children;
  /// For each facet, the (child, facet) pairs that cover it.
  std::vector<std::vector<std::array<int, 2>>> facet_pieces;
  /// The geometry element's basis at each node of each child.
  std::vector<GeometryElement::Basis> child_nodes;
};

/// A tetrahedron has one for each of `octahedron_diagonals`, and any other cell just one. A simplex's children list the
/// midpoints after the vertices and in the order of their edges' vertices, so they are sorted if their parent is.
std::vector<CellCut> cell_cuts(const GeometryElement& element);

/// The pairs of nodes that can be joined inside a tetrahedron.
constexpr std::array<std::array<int, 2>, 3> octahedron_diagonals{{{8, 5}, {7, 6}, {9, 4}}};

}  // namespace weft::meshing
