#pragma once

#include <weft/kernels/node.hpp>

#include <vector>

namespace weft::kernels {

inline bool is_contraction(const Node& node) { return node->op == Op::sum || node->op == Op::transform; }

/// What a transform or a sum does along one line: small matrices times its operands' values there.
struct LineProduct {
  explicit LineProduct(const Node& contraction);

  struct Matrix {
    double operator()(int row, int column) const { return values[row * columns + column]; }

    std::vector<double> values;
    int columns;
    /// 1 or -1 if reversing the rows and the columns multiplies it by that, and it is dense enough to gain: it then
    /// acts on the even and the odd part of a line separately, with half the products. Otherwise 0.
    int parity = 0;
  };

  std::int64_t flops() const;

  Index input;
  std::vector<Index> outputs;
  int rows;
  Indices others;                ///< the free indices that tell the lines apart
  std::vector<Matrix> matrices;  ///< one for each operand
};

}  // namespace weft::kernels
