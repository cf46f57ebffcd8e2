#pragma once

#include <weft/kernels/node.hpp>

namespace weft::kernels {

/// A matrix where its column is its row. Its tables are multiplied in pairs, so the passes see a linear form.
Node diagonal(const Node& matrix, Index row, Index column);

}  // namespace weft::kernels
