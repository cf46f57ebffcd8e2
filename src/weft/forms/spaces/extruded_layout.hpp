#pragma once

#include <weft/forms/spaces/facet_layout.hpp>
#include <weft/forms/spaces/function_space.hpp>

// On an extruded mesh, each field has a column of unknowns on each node of its horizontal element. All is collective.
namespace weft {

/// For each block, a map to one new set in which each unknown is a node. Rows list each component in turn.
std::vector<op2::Map> extruded_cell_nodes(const Mesh& mesh, const Element& element);

FacetLayout extruded_facet_layout(const Mesh& mesh, const Layout& layout);

/// A space of one field as a list of values at each node of a scalar space on the base.
struct FieldColumns {
  explicit FieldColumns(const FunctionSpace& field);

  FunctionSpace below;
  int height;  ///< the nodes in a column
  /// With shape (owned nodes below, nodes from the bottom up, components).
  std::vector<std::int32_t> unknowns;
};

/// How many nodes an element has above each of its horizontal ones.
int column_height(const Mesh& mesh, ScalarElement element);

}  // namespace weft
