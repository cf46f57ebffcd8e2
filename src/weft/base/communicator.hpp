#pragma once

#include <weft/base/adjacency_list.hpp>

#include <mpi.h>

#include <cstdint>
#include <functional>
#include <span>
#include <type_traits>
#include <vector>

namespace weft {

template <class T>
MPI_Datatype mpi_type() {
  if constexpr (std::is_same_v<T, double>) {
    return MPI_DOUBLE;
  } else if constexpr (std::is_same_v<T, float>) {
    return MPI_FLOAT;
  } else if constexpr (std::is_same_v<T, std::int32_t>) {
    return MPI_INT32_T;
  } else {
    static_assert(std::is_same_v<T, std::int64_t>, "only 32- and 64-bit numbers can be reduced");
    return MPI_INT64_T;
  }
}

/// The ranks that Weft runs on. Everything but rank(), size() and handle() is collective.
class Communicator {
 public:
  explicit Communicator(MPI_Comm handle);

  MPI_Comm handle() const { return handle_; }
  int rank() const { return rank_; }
  int size() const { return size_; }

  void barrier() const;

  template <class T>
  T sum(T value) const {
    return reduce(value, MPI_SUM);
  }
  template <class T>
  T min(T value) const {
    return reduce(value, MPI_MIN);
  }
  template <class T>
  T max(T value) const {
    return reduce(value, MPI_MAX);
  }
  bool any(bool value) const { return max<std::int32_t>(value ? 1 : 0) != 0; }

  /// Every rank's value, in rank order.
  template <class T>
  std::vector<T> all_gather(const T& value) const {
    static_assert(std::is_trivially_copyable_v<T>);
    std::vector<T> values(size_);
    MPI_Allgather(&value, sizeof(T), MPI_BYTE, values.data(), sizeof(T), MPI_BYTE, handle_);
    return values;
  }

  /// Replaces a string or vector by that of `root`.
  template <class Container>
  void broadcast(Container& values, int root = 0) const {
    std::uint64_t count = values.size();
    MPI_Bcast(&count, 1, MPI_UINT64_T, root, handle_);
    values.resize(count);
    broadcast_bytes(std::as_writable_bytes(std::span(values)), root);
  }

  /// Sends row r of `outgoing` to rank r. Row r of the result is what rank r sent here.
  template <class T>
  AdjacencyList<T> exchange(const AdjacencyList<T>& outgoing) const {
    static_assert(std::is_trivially_copyable_v<T>);
    AdjacencyList<T> incoming{.offsets = exchange_offsets(outgoing.offsets)};
    incoming.values.resize(incoming.offsets.back());
    exchange_items(outgoing.values.data(), outgoing.offsets, incoming.values.data(), incoming.offsets, sizeof(T));
    return incoming;
  }

  /// Runs work that does not communicate. If it throws on any rank, every rank throws the lowest one's message.
  void fail_together(const std::function<void()>& local_work) const;

 private:
  template <class T>
  T reduce(T value, MPI_Op operation) const {
    if (size_ > 1) MPI_Allreduce(MPI_IN_PLACE, &value, 1, mpi_type<T>(), operation, handle_);
    return value;
  }
  void broadcast_bytes(std::span<std::byte> bytes, int root) const;
  std::vector<std::int64_t> exchange_offsets(std::span<const std::int64_t> offsets) const;
  void exchange_items(const void* outgoing, std::span<const std::int64_t> outgoing_offsets, void* incoming,
                      std::span<const std::int64_t> incoming_offsets, int item_bytes) const;

  MPI_Comm handle_;
  int rank_ = 0;
  int size_ = 1;
};

/// The communicator of the live Runtime, a private copy of the one that it was given.
const Communicator& world();

}  // namespace weft
