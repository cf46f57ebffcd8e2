#pragma once

#include <weft/mesh/cell_type.hpp>
#include <weft/mesh/points.hpp>
#include <weft/op2/map.hpp>

#include <span>
#include <string>
#include <vector>

// Numbers for the nodes and entities of an extruded mesh, which stand in columns on those of its base.
namespace weft::meshing {

/// Where the nodes of an element on an interval lie in a column of layers. The same node of each layer in turn lies
/// side by side, whatever the degree, so that a loop up the column reads whole vectors. The ends come first if layers
/// share them.
struct ColumnPattern {
  int nodes;  ///< of one layer, from its bottom up
  bool is_continuous;
  int layers;

  /// How many of a layer's nodes the next one does not have too.
  int rise() const { return is_continuous ? nodes - 1 : nodes; }
  int height() const { return layers * rise() + (is_continuous ? 1 : 0); }

  /// The position of a node of the bottom layer.
  int first(int node) const {
    if (!is_continuous || node == 0) return node * layers;
    return node == nodes - 1 ? 1 : node * layers + 1;
  }
};

/// For each node of an extruded cell, which of the base cell's nodes it stands on.
std::vector<int> nodes_below(CellType base, std::span<const Point> nodes, std::span<const Point> base_nodes);

/// A column of one height on each element of a set.
struct Stack {
  op2::Set base;
  std::int64_t height;
};

/// An entry in the rows of a map to stacks.
struct StackEntry {
  int stack;
  const op2::Map* below;  ///< to the stack's base; null if that is the base of the set that the map is from
  int entry;              ///< of that map
  int position;           ///< in the column, for the bottom layer
  int offset;             ///< from one layer to the next
};

/// Some stacks as one set: the owned columns of each in turn, and then their ghosts.
class Stacks {
 public:
  /// Errors name the `subject`. Collective.
  Stacks(std::vector<Stack> stacks, const std::string& subject);

  /// A new set with this numbering; an ExtrudedSet, if there is one stack. Collective.
  op2::Set make_set(const std::string& name) const;

  /// From an ExtrudedSet to such a set. Collective.
  op2::Map map(const op2::Set& from, const op2::Set& to, std::span<const StackEntry> entries,
               const std::string& name) const;

 private:
  std::vector<Stack> stacks_;
  std::vector<std::int64_t> owned_starts_{0}, ghost_starts_;  // of each stack, and then the end
};

}  // namespace weft::meshing
