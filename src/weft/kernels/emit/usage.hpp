#pragma once

#include <weft/kernels/emit/binding.hpp>
#include <weft/kernels/emit/code.hpp>
#include <weft/kernels/kernel.hpp>

#include <span>
#include <vector>

namespace weft::kernels {

/// 1 for each entry of a parameter that moves.
using Usage = std::vector<char>;

std::vector<Usage> loaded_entries(const Kernel& kernel);
std::vector<Usage> stored_entries(const Kernel& kernel);
int used_count(std::span<const char> usage);

/// Calls `visit(argument, binding, usage)` for each parameter with that kind of binding, of which something moves.
template <class Kind, class Visit>
void for_each_used(const Bindings& bindings, const std::vector<Usage>& usages, const Visit& visit) {
  for (int argument = 0; argument < std::ssize(usages); ++argument) {
    const auto* binding = std::get_if<Kind>(&bindings.parameters[argument]);
    if (binding != nullptr && used_count(usages[argument]) > 0) visit(argument, *binding, usages[argument]);
  }
}

/// Consecutive rows of a usage that are alike, and so can share a loop.
struct Run {
  int begin, end;
  std::span<const char> row;
};
std::vector<Run> runs_of(std::span<const char> usage, int row_size);
void open_loop(Code& code, const char* index, const Run& run, bool may_unroll = true);

/// Consecutive entries of a row that move as one short vector.
struct Piece {
  int first, width;
};
/// Widths are 1, 2 or 4, and at most `lanes`.
std::vector<Piece> pieces_of(std::span<const char> row, int lanes);

}  // namespace weft::kernels
