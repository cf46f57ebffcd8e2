#pragma once

#include <weft/kernels/emit/frame.hpp>
#include <weft/kernels/emit/usage.hpp>

#include <string>
#include <vector>

// Data lie element by element, and kernels want them entry by entry. Short vectors and shuffles in registers do that
// faster than gather instructions or single loads. All strings are C expressions.
namespace weft::kernels {

/// `width` lanes of a vector.
std::string lanes_of(const std::string& vector, int first, int width);

/// Takes n vectors as square blocks of n x n entries side by side, and transposes each block. Returns new variables.
std::vector<std::string> transposed(Code& code, Frame& frame, ScalarType type, std::vector<std::string> vectors);

/// A vector for each entry of a piece of the rows that begin at `r<l> + start` in lane l.
std::vector<std::string> gathered(Code& code, Frame& frame, ScalarType type, Piece piece,
                                  const std::string& start = "0");

}  // namespace weft::kernels
