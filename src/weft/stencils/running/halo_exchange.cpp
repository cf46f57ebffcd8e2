#include <weft/stencils/running/halo_exchange.hpp>

#include <weft/base/communicator.hpp>
#include <weft/gpu/selection.hpp>

namespace weft::stencils {

HaloExchange::HaloExchange(const GridState& grid, gpu::Device* device)
    : grid_(grid), device_(device), is_direct_(device != nullptr && gpu::mpi_takes_memory_of(*device)) {}

void HaloExchange::start(const Level& level, int width) {
  constexpr int tag = 70;
  const int own = world().rank();
  Shift widths{};
  widths[grid_.split_axis()] = width;
  const auto planes = [&](int owner, int reader) {
    return grid_.share(owner) & (grid_.share(reader) & grid_.box).grown(widths) & grid_.box.grown(level.halo());
  };
  for (int rank = 0; rank < world().size(); ++rank) {
    if (rank == own) continue;
    add(level, planes(rank, own), rank, false);
    add(level, planes(own, rank), rank, true);
  }
  // MPI does not wait for the copies into the buffers, or for the earlier ones out of them.
  if (is_direct_) device_->finish();
  while (requests_.size() < count_) {
    Message& message = messages_[requests_.size()];
    void* buffer = is_direct_ ? message.device_buffer->handle() : message.buffer.data();
    const auto bytes = static_cast<int>(message.bytes);
    MPI_Request* request = &requests_.emplace_back();
    message.is_sent ? MPI_Isend(buffer, bytes, MPI_BYTE, message.rank, tag, world().handle(), request)
                    : MPI_Irecv(buffer, bytes, MPI_BYTE, message.rank, tag, world().handle(), request);
  }
}

// Whole planes with their padding follow each other in memory.
void HaloExchange::add(const Level& level, const Box& planes, int rank, bool is_sent) {
  if (planes.empty()) return;
  const int axis = grid_.split_axis();
  Shift first = kernels::minus({}, level.halo());
  first[axis] = planes.lo[axis];
  if (count_ == messages_.size()) messages_.emplace_back();
  Message& message = messages_[count_++];
  message.level = &level;
  message.offset = level.byte_offset(first);
  message.bytes = planes.extents()[axis] * level.layout().strides[axis] * level.value_bytes();
  message.rank = rank;
  message.is_sent = is_sent;
  if (!is_direct_) message.buffer.resize(message.bytes);
  if (is_direct_ && (!message.device_buffer || message.device_buffer->bytes() < message.bytes))
    message.device_buffer.emplace(*device_, message.bytes);
  if (is_sent) move_values(message);
}

// Each run fetches its halos afresh, so they do not count as a change of the storage.
void HaloExchange::move_values(Message& message) const {
  op2::Storage& storage = *message.level->storage();
  if (device_ == nullptr) {
    std::byte *values = storage.data() + message.offset, *buffer = message.buffer.data();
    std::copy_n(message.is_sent ? values : buffer, message.bytes, message.is_sent ? buffer : values);
    return;
  }
  const gpu::Memory& values = storage.to_device(*device_, op2::Access::read);
  if (is_direct_) {
    message.is_sent ? message.device_buffer->copy(values, message.bytes, 0, message.offset)
                    : values.copy(*message.device_buffer, message.bytes, message.offset);
  } else {
    message.is_sent ? values.download(message.buffer, message.offset) : values.upload(message.buffer, message.offset);
  }
}

void HaloExchange::finish() {
  if (requests_.empty()) return;
  MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE);
  for (std::size_t k = 0; k < count_; ++k) {
    if (!messages_[k].is_sent) move_values(messages_[k]);
  }
  count_ = 0;
  requests_.clear();
}

}  // namespace weft::stencils
