#pragma once

#include <weft/base/cache.hpp>
#include <weft/base/serial.hpp>
#include <weft/op2/local_pattern.hpp>

#include <vector>

namespace weft::op2 {

/// Loops add straight into an owned row only if its local pattern is all of it, and lies in the diagonal part. Every
/// other row is staged in a side buffer: ghost rows first, in the order they are sent, and then owned rows.
struct Sparsity::State {
  /// A staged or received row that is added to an owned one. `start` counts blocks in the side buffer, and goes on
  /// through the received rows.
  struct Contribution {
    std::int32_t row, length;
    std::int64_t start;
  };

  std::vector<MapPair> couplings;
  LocalPattern local;  ///< its columns are dropped once the rest is made
  AdjacencyList<std::int32_t> diagonal;
  AdjacencyList<std::int64_t> off_diagonal;

  std::vector<std::pair<std::int32_t, std::int64_t>> staged_rows;  ///< each with its start
  std::int64_t staged_blocks = 0;
  Halo block_halo;
  std::vector<Contribution> contributions;  ///< our own, then by rank
  /// For each block of each contribution: its position in the diagonal part of its row, or ~position in the other.
  std::vector<std::int32_t> places;

  std::uint64_t serial = new_serial();
  mutable Cache cache{};

  /// Of one of the couplings.
  const Buffer& offsets(const MapPair& pair) const;
};

}  // namespace weft::op2
