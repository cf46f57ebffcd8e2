#pragma once

#include <weft/gpu/device.hpp>
#include <weft/stencils/data/level.hpp>

#include <mpi.h>

#include <deque>

namespace weft::stencils {

/// Copies of the planes that lie beside a rank's share, from as many ranks as own them. The values go through buffers,
/// so the levels may be computed on meanwhile. Collective.
class HaloExchange {
 public:
  /// Between the levels' copies on a device, unless that is null.
  HaloExchange(const GridState& grid, gpu::Device* device);

  void start(const Level& level, int width);
  void finish();

 private:
  struct Message {
    const Level* level;
    std::size_t offset, bytes;  // in its storage
    int rank;
    bool is_sent;
    std::vector<std::byte> buffer;
    std::optional<gpu::Memory> device_buffer;  // in its place, if MPI takes that
  };
  void add(const Level& level, const Box& planes, int rank, bool is_sent);
  void move_values(Message& message) const;

  const GridState& grid_;
  gpu::Device* device_;
  bool is_direct_;
  std::deque<Message> messages_;  // the first `count_` are under way, and the others keep their buffers for later
  std::size_t count_ = 0;
  std::vector<MPI_Request> requests_;
};

}  // namespace weft::stencils
