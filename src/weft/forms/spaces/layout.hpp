#pragma once

#include <weft/forms/elements/element.hpp>
#include <weft/mesh/mesh.hpp>
#include <weft/op2/map.hpp>

#include <vector>

namespace weft {

/// How the unknowns of an element are numbered on a mesh. Unknown `block_size * node + k` is value k of a node.
///
/// Where all components use one nodal element, a node holds one unknown of each. Otherwise each unknown is a node of
/// its own. Either way they belong to the owner of their mesh entity, the components of a field are interleaved, and
/// all owned unknowns come before all ghosts. Those of one entity are consecutive, or on an extruded mesh those of one
/// column.
struct Layout {
  /// Basis function i of a component is entry `start + stride * i` of a cell's unknowns, which are those of the nodes
  /// in its row of `cell_nodes`, in turn. The components of a field that is not nodal have the same placement.
  struct Placement {
    int start, stride;
  };

  Element element;
  op2::Set nodes;
  int block_size;
  std::vector<op2::Map> cell_nodes;                ///< per cell block
  std::vector<std::vector<Placement>> placements;  ///< per cell block and component

  /// The local index of the unknown of one basis function in one cell.
  std::int32_t unknown(int block, std::int32_t cell, int component, int basis_function) const {
    const auto [start, stride] = placements[block][component];
    const int entry = start + stride * basis_function;
    return cell_nodes[block].row(cell)[entry / block_size] * block_size + entry % block_size;
  }
};

/// The element whose unknowns are the mesh's coordinates.
ScalarElement geometry_element(const Mesh& mesh);

/// Made on first use, and kept by the mesh. Collective.
const Layout& layout_of(const Mesh& mesh, const Element& element);

}  // namespace weft
