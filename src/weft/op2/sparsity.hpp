#pragma once

#include <weft/base/buffer.hpp>
#include <weft/op2/map.hpp>

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace weft::op2 {

/// Each element of the maps' common source couples all its rows with all its columns.
struct MapPair {
  Map rows, columns;
  bool operator==(const MapPair&) const = default;
};

/// Which elements of one set couple with which of another: the pattern of a matrix, counted in blocks. Immutable.
class Sparsity {
 public:
  /// Collective.
  explicit Sparsity(std::vector<MapPair> couplings);

  const std::vector<MapPair>& couplings() const;
  const Set& rows() const;
  const Set& columns() const;

  /// The owned rows' columns in increasing order, split as in PETSc's parallel matrices: those that this rank owns
  /// by local index, and the others by global index. On one rank the second list has no rows.
  const AdjacencyList<std::int32_t>& diagonal() const;
  const AdjacencyList<std::int64_t>& off_diagonal() const;

  struct State;
  const State& state() const { return *state_; }

  bool operator==(const Sparsity&) const = default;

 private:
  std::shared_ptr<const State> state_;
};

}  // namespace weft::op2
