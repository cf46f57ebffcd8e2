#include <weft/op2/halo.hpp>

#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>

#include <cstring>

namespace weft::op2 {
namespace {

std::int64_t bytes_sent = 0;

}  // namespace

Halo::Side::Side(AdjacencyList<std::int32_t> by_rank) {
  for (std::size_t rank = 0; rank < by_rank.size(); ++rank) {
    if (by_rank[rank].empty()) continue;
    ranks.push_back(static_cast<int>(rank));
    elements.offsets.push_back(by_rank.offsets[rank + 1]);
  }
  elements.values = std::move(by_rank.values);
}

Halo make_halo(std::int32_t owned, std::span<const Owner> ghosts) {
  const Communicator& ranks = world();
  ranks.fail_together([&] {
    for (const Owner& owner : ghosts) {
      if (owner.rank < 0 || owner.rank >= ranks.size() || owner.rank == ranks.rank()) {
        fail("rank {} of {} has a ghost that is said to belong to rank {}", ranks.rank(), ranks.size(), owner.rank);
      }
    }
  });
  auto copies = bucket<std::int32_t>(ranks.size(), [&](auto add) {
    for (std::size_t g = 0; g < ghosts.size(); ++g) add(ghosts[g].rank, owned + static_cast<std::int32_t>(g));
  });
  AdjacencyList<std::int32_t> originals = copies;
  for (std::int32_t& element : originals.values) element = ghosts[element - owned].index;
  auto mirrors = ranks.exchange(originals);
  ranks.fail_together([&] {
    for (const std::int32_t element : mirrors.values) {
      if (element < 0 || element >= owned) {
        fail("a ghost copies element {} of rank {}, which owns {} elements", element, ranks.rank(), owned);
      }
    }
  });
  return {.ghosts = Halo::Side(std::move(copies)), .mirrors = Halo::Side(std::move(mirrors))};
}

Transfer::Transfer(const Halo::Side& from, const Halo::Side& to, const std::byte* items, std::size_t item_bytes)
    : to_(&to),
      item_bytes_(item_bytes),
      sent_(from.elements.values.size() * item_bytes),
      received_(to.elements.values.size() * item_bytes) {
  const auto start = [&](auto operation, const Halo::Side& side, std::vector<std::byte>& buffer) {
    for (std::size_t n = 0; n < side.ranks.size(); ++n) {
      operation(buffer.data() + side.elements.offsets[n] * item_bytes,
                static_cast<int>(side.elements[n].size() * item_bytes), MPI_BYTE, side.ranks[n], 0, world().handle(),
                &requests_.emplace_back());
    }
  };
  start(MPI_Irecv, to, received_);
  // Consecutive elements, such as the blocks of a matrix's ghost rows, are packed in one copy.
  const std::vector<std::int32_t>& elements = from.elements.values;
  for (std::size_t first = 0, last = 0; first < elements.size(); first = last) {
    last = first + 1;
    while (last < elements.size() && elements[last] == elements[last - 1] + 1) ++last;
    std::memcpy(sent_.data() + first * item_bytes, items + elements[first] * item_bytes, (last - first) * item_bytes);
  }
  start(MPI_Isend, from, sent_);
  bytes_sent += std::ssize(sent_);
}

std::span<const std::byte> Transfer::finish() {
  if (!requests_.empty()) MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE);
  return received_;
}

void Transfer::finish_into(std::byte* items) {
  const std::byte* item = finish().data();
  for (const std::int32_t element : to_->elements.values) {
    std::memcpy(items + element * item_bytes_, item, item_bytes_);
    item += item_bytes_;
  }
}

std::int64_t halo_bytes_sent() { return bytes_sent; }

}  // namespace weft::op2
