#pragma once

#include <weft/kernels/matrix_format.hpp>

#include <compare>
#include <optional>
#include <vector>

// Where a loop on a device finds each parameter of its kernel. As on the host, a "pointer" is a position in a list of
// arrays. Tables are by block, with its elements fastest, so that a warp reads them in one piece. They have replaced
// all maps: generated code knows nothing of subsets, columns or ragged rows.
namespace weft::kernels {

/// How many elements lie side by side in an interleaved parameter.
constexpr int device_lanes = 32;

/// Shared memory holds staged rows component by component, each followed by so many spare places. That spreads the
/// components of one row over the banks.
constexpr int staging_margin = 4;

/// The targets that each element has in one set.
struct BlockReach {
  int columns;
  int targets;   ///< pointer to ints of shape (blocks, columns, elements); if staged (blocks, room), and then -1
  int room = 0;  ///< for the different targets of a block in shared memory; 0 if they are not staged

  int places = 0;  ///< if staged, pointer to unsigned shorts of shape (blocks, columns, elements) that index the room
  auto operator<=>(const BlockReach&) const = default;
};

/// A Dat, or the values of a matrix, or a Global, or the partial results of a reduction with shape (blocks, dim).
struct BlockArray {
  int pointer;
  int dim;
  bool is_global = false;
  std::optional<int> reach{};  ///< none if each element has its own row
  bool is_atomic = false;
  bool has_distinct_targets = true;  ///< whether no element changes one of its values twice
  /// Own rows that are too wide for a thread to move efficiently pass through shared memory.
  bool stages_own_rows = false;
  auto operator<=>(const BlockArray&) const = default;
};

/// As MatBinding, with the rows in the array's reach.
struct BlockMatrix {
  int row_starts;  ///< pointer to an int64 for each row, which counts blocks
  int row_lengths;
  int offsets;  ///< pointer to shape (blocks, row_arity, column_arity, elements)
  int offset_bytes;
  int column_arity, row_dim, column_dim;
  MatrixFormat format;
  auto operator<=>(const BlockMatrix&) const = default;
};

struct BlockParameter {
  int array;
  int first_column = 0;  ///< in the array's reach
  std::optional<BlockMatrix> matrix{};
  auto operator<=>(const BlockParameter&) const = default;
};

struct BlockTurns {
  int turns;   ///< pointer to unsigned shorts of shape (blocks, elements)
  int counts;  ///< pointer to an int for each block
  auto operator<=>(const BlockTurns&) const = default;
};

struct BlockBindings {
  /// How many rows of an array a block holds in shared memory, if any.
  int room_of(const BlockArray& array) const {
    return array.stages_own_rows ? elements : array.reach ? reaches[*array.reach].room : 0;
  }

  int elements;  ///< of a block
  std::vector<BlockReach> reaches;
  std::vector<BlockArray> arrays;
  std::vector<BlockParameter> parameters;
  std::optional<int> members;  ///< pointer to the elements of each block, and then -1; none if they are just in order
  std::optional<BlockTurns> turns;
  int scratch;  ///< pointer to memory for arrays that do not fit into a block
  auto operator<=>(const BlockBindings&) const = default;
};

}  // namespace weft::kernels
