#pragma once

#include <weft/io/xdmf/node.hpp>
#include <weft/mesh/cell_type.hpp>

#include <cstdint>
#include <optional>

namespace weft::xdmf {

struct ElementType {
  std::string name() const;

  int code;  ///< in a Mixed topology
  const char* keyword;
  const char* short_keyword;
  const char* shape;
  int dimension;
  int nodes;
  std::optional<CellType> cell;  ///< if a Mesh can hold it
};

/// The elements of one type.
struct Block {
  const ElementType* type;
  std::vector<std::int64_t> nodes;      ///< shape (elements, type->nodes)
  std::vector<std::int64_t> positions;  ///< among all elements of the topology
};

struct Topology {
  /// The highest of any element, or -1 without one.
  int dimension() const;

  /// The elements of a dimension, or null. Throws unless they are points or straight simplices.
  const Block* simplices(int dim) const;

  Node node;
  std::int64_t size = 0;
  std::vector<Block> blocks;
};

Topology read_topology(const Node& node);

}  // namespace weft::xdmf
