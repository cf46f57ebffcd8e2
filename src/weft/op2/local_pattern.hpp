#pragma once

#include <weft/base/buffer.hpp>
#include <weft/op2/sparsity.hpp>

#include <vector>

namespace weft::op2 {

/// The blocks that this rank's own elements add to, in owned and ghost rows, by local indices.
struct LocalPattern {
  AdjacencyList<std::int32_t> columns;  ///< of each row, in increasing order
  std::vector<std::int32_t> row_lengths;

  /// Per coupling, where each block lies in its row, with shape (elements, row arity, column arity).
  std::vector<Buffer> offsets;
  int offset_bytes;  ///< as few as the longest row allows
};

LocalPattern make_local_pattern(const std::vector<MapPair>& couplings);

}  // namespace weft::op2
