#pragma once

#include <weft/kernels/emit/usage.hpp>

#include <vector>

namespace weft::kernels {

/// Lines of values that lie side by side up a column, `width` for each layer. They start at the targets of the entries
/// k from `begin` up to `end` of a map, and value j of a layer is entry `k * dim + j * step` of the parameter.
struct ColumnLines {
  int begin, end;
  int width, step;
  Usage used;             ///< of each value of a layer
  int above = 0;          ///< how many entries later the same line comes again, one layer up; 0 if it does not
  bool is_above = false;  ///< whether it is such a repetition
};

/// Finds those of a parameter, and clears them in its usage. Lines with unused values are left out if `must_be_whole`.
std::vector<ColumnLines> take_column_lines(const DatBinding& dat, Usage& usage, bool must_be_whole);

}  // namespace weft::kernels
