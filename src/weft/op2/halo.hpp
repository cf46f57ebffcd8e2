#pragma once

#include <weft/base/adjacency_list.hpp>

#include <mpi.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace weft::op2 {

/// Where the original of a ghost lives.
struct Owner {
  std::int32_t rank;
  std::int32_t index;  ///< local to that rank
};

/// The elements of a set that this rank shares with others, by neighbour in rank order.
struct Halo {
  struct Side {
    Side() = default;
    /// From a row for every rank, most of them empty.
    explicit Side(AdjacencyList<std::int32_t> by_rank);

    std::vector<int> ranks;
    AdjacencyList<std::int32_t> elements;  ///< local indices per neighbour, in an order that both ends agree on
  };
  Side ghosts;   ///< our copies of what other ranks own
  Side mirrors;  ///< our own elements of which other ranks hold copies
};

/// The halo of a set whose elements from `owned` on are copies of `ghosts`. Collective.
Halo make_halo(std::int32_t owned, std::span<const Owner> ghosts);

/// `items[e]` for each element e of `from`, of which one arrives for each element of `to`.
struct Cargo {
  const Halo::Side *from, *to;
  const std::byte* items;
  std::size_t item_bytes;
};

/// Packed cargoes on their way across halos, in one message for each neighbour. All ranks start them in one order.
class Messages {
 public:
  /// Each cargo follows the last, in the order of `from` where it is sent and of `to` where it is received. Their
  /// `items` are not used, and the memory may be a device's if MPI can take that.
  Messages(const std::vector<Cargo>& cargoes, const std::byte* sent, std::byte* received);

  void wait();

 private:
  std::vector<MPI_Request> requests_;
};

/// Packs cargoes on the host and sends them.
class Transfer {
 public:
  explicit Transfer(std::vector<Cargo> cargoes);
  Transfer(const Halo::Side& from, const Halo::Side& to, const std::byte* items, std::size_t item_bytes)
      : Transfer({Cargo{&from, &to, items, item_bytes}}) {}

  /// Waits, and returns the items of one cargo, in the order of `to.elements.values`.
  std::span<const std::byte> finish(std::size_t cargo = 0);

  /// Waits, and copies each item of one cargo to its element of `items`.
  void finish_into(std::byte* items, std::size_t cargo = 0);

 private:
  std::vector<Cargo> cargoes_;
  std::vector<std::byte> sent_;
  AdjacencyList<std::byte> received_;  // by cargo
  Messages messages_;
};

/// The items of a side's elements, in its order.
void pack(const Halo::Side& side, const std::byte* items, std::size_t item_bytes, std::vector<std::byte>& packed);

/// What transfers have sent from this rank so far.
std::int64_t halo_bytes_sent();
std::int64_t halo_messages_sent();

/// Copies each owner's `dim` values to its ghosts, in a plain array over a set with its ghosts. Collective.
template <class T>
void update_ghosts(const Halo& halo, std::span<T> values, int dim = 1) {
  auto* bytes = std::as_writable_bytes(values).data();
  Transfer(halo.mirrors, halo.ghosts, bytes, dim * sizeof(T)).finish_into(bytes);
}

}  // namespace weft::op2
