#pragma once

#include <weft/kernels/emit/segment_kind.hpp>
#include <weft/kernels/matrix_format.hpp>

#include <compare>
#include <optional>
#include <variant>
#include <vector>

// Where a loop finds each parameter of its kernel. A "pointer" is a position in the array of pointers that the
// compiled function is given; distinct positions never overlap in memory.
namespace weft::kernels {

/// What each entry of an extruded map gains with each layer.
struct LayerOffsets {
  int pointer;
  std::vector<int> values;
  std::vector<int> successors;  ///< for each entry, another whose target is always the next, or -1
  auto operator<=>(const LayerOffsets&) const = default;
};

struct MapBinding {
  int pointer;
  int arity;
  std::optional<int> entry;   ///< none for the whole row
  std::optional<int> starts;  ///< pointer to where each row starts, if rows that the loop skips have other lengths
  std::optional<LayerOffsets> offsets;  ///< if it has a row for each column of the loop's set
  std::optional<SegmentsBinding> segments;
  auto operator<=>(const MapBinding&) const = default;
};

/// Values that all elements share.
struct GlobalBinding {
  int pointer;
  auto operator<=>(const GlobalBinding&) const = default;
};

/// A parameter of shape (map entries, dim).
struct DatBinding {
  int pointer;
  int dim;
  std::optional<MapBinding> map;
  auto operator<=>(const DatBinding&) const = default;
};

/// A parameter of shape (rows.arity, row_dim, column_arity, column_dim).
struct MatBinding {
  int row_starts;   ///< pointer to a double* for each row of blocks
  int row_lengths;  ///< pointer to the number of blocks in each row
  int offsets;      ///< pointer to each block's position in its row, with shape (elements, rows.arity, column_arity)
  int offset_bytes;
  MapBinding rows;
  int column_arity, row_dim, column_dim;
  MatrixFormat format;
  auto operator<=>(const MatBinding&) const = default;
};

using Binding = std::variant<GlobalBinding, DatBinding, MatBinding>;

struct Bindings {
  std::vector<Binding> parameters;
  std::optional<int> subset;      ///< pointer to the elements to visit, if not all
  std::optional<int> run_length;  ///< pointer to how many consecutive elements each of those stands for, if not one
  std::optional<int> layers;      ///< pointer to the height of the set's columns, if a map has offsets
  auto operator<=>(const Bindings&) const = default;
};

/// Runs a kernel on positions [begin, end) of a set or subset. Every schedule is a sequence of such calls.
using RangeFunction = void (*)(int begin, int end, void* const* pointers, void* scratch);

}  // namespace weft::kernels
