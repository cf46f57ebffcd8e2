#pragma once

#include <weft/io/reading/elements.hpp>

namespace weft::reading {

/// One of an element's nodes in a file, and its weight in a sum.
struct NodeSource {
  int node;
  double weight;
};

/// Whether the nodes of a type determine a cell. Those that leave out the inside of a cubic triangle do not: Gmsh's
/// own shape for that depends on which corner comes first, so neighbours disagree.
bool determines_cell(const ElementType& type);

/// For each of the points of a CellArray, the sum that gives it. It has one term, unless a serendipity element leaves
/// the point out.
std::vector<std::vector<NodeSource>> node_sources(const ElementType& type);

}  // namespace weft::reading
