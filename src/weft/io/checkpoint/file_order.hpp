#pragma once

#include <weft/mesh/routing.hpp>

#include <cstdint>
#include <span>
#include <vector>

namespace weft::checkpointing {

/// Moves rows between the ranks that own them and the slices of a file, where they go by increasing keys, whatever the
/// partition. All but the sizes is collective.
class FileOrder {
 public:
  /// `keys` has shape (local rows, key_width). Keys are compared entry by entry, and no two on any ranks are equal.
  FileOrder(std::span<const std::int64_t> keys, int key_width);

  /// The rows of all ranks together.
  std::int64_t size() const { return size_; }
  std::size_t local_size() const { return local_rows_.values.size(); }

  template <class T>
  std::vector<T> to_file(const std::vector<T>& local, int width) const {
    return transfer(local, width, local_rows_, slice_rows_);
  }
  template <class T>
  std::vector<T> from_file(const std::vector<T>& slice, int width) const {
    return transfer(slice, width, slice_rows_, local_rows_);
  }

 private:
  using Rows = AdjacencyList<std::int32_t>;

  template <class T>
  static std::vector<T> transfer(const std::vector<T>& values, int width, const Rows& from, const Rows& to) {
    return meshing::take_rows(meshing::send_rows(values, width, from).values, width, meshing::inverse(to.values));
  }

  std::int64_t size_;
  Rows local_rows_, slice_rows_;  // each by the rank at the other end
};

}  // namespace weft::checkpointing
