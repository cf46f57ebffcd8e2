#include <weft/base/communicator.hpp>

#include <weft/base/describe.hpp>
#include <weft/base/fail.hpp>

#include <algorithm>
#include <climits>
#include <string>

namespace weft {
namespace {

struct Segments {
  std::vector<int> counts, starts;
};

Segments segments(std::span<const std::int64_t> offsets) {
  Segments result;
  for (std::size_t rank = 0; rank + 1 < offsets.size(); ++rank) {
    result.starts.push_back(static_cast<int>(offsets[rank]));
    result.counts.push_back(static_cast<int>(offsets[rank + 1] - offsets[rank]));
  }
  return result;
}

}  // namespace

Communicator::Communicator(MPI_Comm handle) : handle_(handle) {
  MPI_Comm_rank(handle_, &rank_);
  MPI_Comm_size(handle_, &size_);
}

void Communicator::barrier() const { MPI_Barrier(handle_); }

void Communicator::fail_together(const std::function<void()>& local_work) const {
  std::string message;
  std::int32_t failed_rank = size_;
  try {
    local_work();
  } catch (const std::exception& error) {
    message = describe(error);
    failed_rank = rank_;
  }
  failed_rank = min(failed_rank);
  if (failed_rank == size_) return;
  broadcast(message, failed_rank);
  throw Error(message);
}

void Communicator::broadcast_bytes(std::span<std::byte> bytes, int root) const {
  for (std::size_t start = 0; start < bytes.size(); start += INT_MAX) {
    const auto count = static_cast<int>(std::min<std::size_t>(INT_MAX, bytes.size() - start));
    MPI_Bcast(bytes.data() + start, count, MPI_BYTE, root, handle_);
  }
}

std::vector<std::int64_t> Communicator::exchange_offsets(std::span<const std::int64_t> offsets) const {
  invariant(std::ssize(offsets) == size_ + 1, "an exchange has one row per rank");
  std::vector<std::int64_t> counts(size_ + 1);
  std::adjacent_difference(offsets.begin(), offsets.end(), counts.begin());
  MPI_Alltoall(MPI_IN_PLACE, 1, MPI_INT64_T, counts.data() + 1, 1, MPI_INT64_T, handle_);
  std::partial_sum(counts.begin(), counts.end(), counts.begin());
  if (const auto items = max(std::max(counts.back(), offsets.back())); items > INT_MAX) {
    fail("one rank would exchange {} items at once, and MPI takes at most {}; use more ranks", items, INT_MAX);
  }
  return counts;
}

void Communicator::exchange_items(const void* outgoing, std::span<const std::int64_t> outgoing_offsets, void* incoming,
                                  std::span<const std::int64_t> incoming_offsets, int item_bytes) const {
  const Segments sent = segments(outgoing_offsets), received = segments(incoming_offsets);
  MPI_Datatype item = MPI_DATATYPE_NULL;
  MPI_Type_contiguous(item_bytes, MPI_BYTE, &item);
  MPI_Type_commit(&item);
  MPI_Alltoallv(outgoing, sent.counts.data(), sent.starts.data(), item, incoming, received.counts.data(),
                received.starts.data(), item, handle_);
  MPI_Type_free(&item);
}

}  // namespace weft
