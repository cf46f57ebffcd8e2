#pragma once

#include <weft/kernels/emit/frame.hpp>
#include <weft/kernels/line_product.hpp>

#include <functional>
#include <optional>

namespace weft::kernels {

/// How the code at some place names the values along a line.
struct LineNames {
  std::string type;      ///< of the results
  std::string variable;  ///< of a loop over the input
  /// An operand at one position, or at the variable's.
  std::function<std::string(int operand, std::optional<int> column)> operand;
  std::function<std::string(int row)> result;
};

/// Writes a small product out with its entries as literals, and a large one as a loop over a tile of sums in registers.
void emit_line_product(Code& code, Frame& frame, const LineProduct& product, const LineNames& names);

}  // namespace weft::kernels
