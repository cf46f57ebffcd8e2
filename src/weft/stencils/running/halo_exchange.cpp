#include <weft/stencils/running/halo_exchange.hpp>

#include <weft/base/communicator.hpp>

namespace weft::stencils {

void HaloExchange::start(const Level& level, int width) {
  constexpr int tag = 70;
  const int axis = grid_.split_axis(), own = world().rank();
  Shift widths{};
  widths[axis] = width;
  // Whole planes with their padding follow each other in memory.
  const auto planes = [&](int owner, int reader) {
    const Box box =
        grid_.share(owner) & (grid_.share(reader) & grid_.box).grown(widths) & grid_.box.grown(level.halo());
    if (box.empty()) return std::span<std::byte>();
    Shift first = kernels::minus({}, level.halo());
    first[axis] = box.lo[axis];
    return std::span(level.address(first), box.extents()[axis] * level.layout().strides[axis] * level.value_bytes());
  };
  for (int rank = 0; rank < world().size(); ++rank) {
    if (rank == own) continue;
    if (const auto wanted = planes(rank, own); !wanted.empty()) {
      messages_.push_back({std::vector<std::byte>(wanted.size()), wanted.data()});
      MPI_Irecv(messages_.back().bytes.data(), static_cast<int>(wanted.size()), MPI_BYTE, rank, tag, world().handle(),
                &requests_.emplace_back());
    }
    if (const auto offered = planes(own, rank); !offered.empty()) {
      messages_.push_back({{offered.begin(), offered.end()}, nullptr});
      MPI_Isend(messages_.back().bytes.data(), static_cast<int>(offered.size()), MPI_BYTE, rank, tag, world().handle(),
                &requests_.emplace_back());
    }
  }
}

void HaloExchange::finish() {
  if (requests_.empty()) return;
  MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE);
  for (const Message& message : messages_) {
    if (message.destination != nullptr) std::ranges::copy(message.bytes, message.destination);
  }
  messages_.clear();
  requests_.clear();
}

}  // namespace weft::stencils
