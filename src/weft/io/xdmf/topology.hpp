#pragma once

#include <weft/io/reading/elements.hpp>
#include <weft/io/xdmf/node.hpp>

#include <cstdint>

namespace weft::xdmf {

using reading::Block;
using reading::ElementType;

struct Topology {
  /// The highest of any element, or -1 without one.
  int dimension() const;

  /// The elements of a dimension.
  std::span<const Block> blocks_of(int dim) const;

  Node node;
  std::int64_t size = 0;
  std::vector<Block> blocks;  ///< by increasing dimension, and numbered by their places in the topology
};

Topology read_topology(const Node& node);

}  // namespace weft::xdmf
