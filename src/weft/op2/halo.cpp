#include <weft/op2/halo.hpp>

#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>

#include <cstring>
#include <map>

namespace weft::op2 {
namespace {

std::int64_t bytes_sent = 0, messages_sent = 0;

// Starts one message for each neighbour, made of its parts of all cargoes. Returns how many those are.
template <class Operation, class Byte>
std::size_t start_messages(const Operation& operation, const std::vector<Cargo>& cargoes,
                           const Halo::Side* Cargo::* end, Byte* buffer, std::vector<MPI_Request>& requests) {
  struct Parts {
    std::vector<int> bytes;
    std::vector<MPI_Aint> starts;
  };
  std::map<int, Parts> by_rank;
  for (std::size_t start = 0; const Cargo& cargo : cargoes) {
    const Halo::Side& side = *(cargo.*end);
    for (std::size_t n = 0; n < side.ranks.size(); ++n) {
      Parts& parts = by_rank[side.ranks[n]];
      parts.bytes.push_back(static_cast<int>(side.elements[n].size() * cargo.item_bytes));
      parts.starts.push_back(static_cast<MPI_Aint>(start));
      start += parts.bytes.back();
    }
  }
  for (const auto& [rank, parts] : by_rank) {
    MPI_Datatype type = MPI_DATATYPE_NULL;
    MPI_Type_create_hindexed(static_cast<int>(parts.bytes.size()), parts.bytes.data(), parts.starts.data(), MPI_BYTE,
                             &type);
    MPI_Type_commit(&type);
    operation(buffer, 1, type, rank, 0, world().handle(), &requests.emplace_back());
    MPI_Type_free(&type);
  }
  return by_rank.size();
}

std::vector<std::byte> packed_cargoes(const std::vector<Cargo>& cargoes) {
  std::vector<std::byte> packed;
  for (const Cargo& cargo : cargoes) pack(*cargo.from, cargo.items, cargo.item_bytes, packed);
  return packed;
}

AdjacencyList<std::byte> room_for(const std::vector<Cargo>& cargoes) {
  AdjacencyList<std::byte> room;
  for (const Cargo& cargo : cargoes) {
    room.values.resize(room.values.size() + cargo.to->elements.values.size() * cargo.item_bytes);
    room.end_row();
  }
  return room;
}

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

void pack(const Halo::Side& side, const std::byte* items, std::size_t item_bytes, std::vector<std::byte>& packed) {
  const std::vector<std::int32_t>& elements = side.elements.values;
  packed.reserve(packed.size() + elements.size() * item_bytes);
  // Consecutive elements, such as the blocks of a matrix's ghost rows, take one copy.
  for (std::size_t first = 0, last = 0; first < elements.size(); first = last) {
    last = first + 1;
    while (last < elements.size() && elements[last] == elements[last - 1] + 1) ++last;
    const std::byte* start = items + elements[first] * item_bytes;
    packed.insert(packed.end(), start, start + (last - first) * item_bytes);
  }
}

Messages::Messages(const std::vector<Cargo>& cargoes, const std::byte* sent, std::byte* received) {
  start_messages(MPI_Irecv, cargoes, &Cargo::to, received, requests_);
  messages_sent += start_messages(MPI_Isend, cargoes, &Cargo::from, sent, requests_);
  for (const Cargo& cargo : cargoes) bytes_sent += cargo.from->elements.values.size() * cargo.item_bytes;
}

void Messages::wait() {
  if (!requests_.empty()) MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE);
  requests_.clear();
}

Transfer::Transfer(std::vector<Cargo> cargoes)
    : cargoes_(std::move(cargoes)),
      sent_(packed_cargoes(cargoes_)),
      received_(room_for(cargoes_)),
      messages_(cargoes_, sent_.data(), received_.values.data()) {}

std::span<const std::byte> Transfer::finish(std::size_t cargo) {
  messages_.wait();
  return received_[cargo];
}

void Transfer::finish_into(std::byte* items, std::size_t cargo) {
  const std::size_t item_bytes = cargoes_[cargo].item_bytes;
  const std::byte* item = finish(cargo).data();
  for (const std::int32_t element : cargoes_[cargo].to->elements.values) {
    std::memcpy(items + element * item_bytes, item, item_bytes);
    item += item_bytes;
  }
}

std::int64_t halo_bytes_sent() { return bytes_sent; }
std::int64_t halo_messages_sent() { return messages_sent; }

}  // namespace weft::op2
