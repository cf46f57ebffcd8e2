#pragma once

#include <weft/stencils/data/level.hpp>

#include <mpi.h>

namespace weft::stencils {

/// Copies of the planes that lie beside a rank's share, from as many ranks as own them. The values go through buffers,
/// so the levels may be computed on meanwhile. Collective.
class HaloExchange {
 public:
  explicit HaloExchange(const GridState& grid) : grid_(grid) {}

  void start(const Level& level, int width);
  void finish();

 private:
  struct Message {
    std::vector<std::byte> bytes;
    std::byte* destination;  // null if it is sent
  };
  const GridState& grid_;
  std::vector<Message> messages_;
  std::vector<MPI_Request> requests_;
};

}  // namespace weft::stencils
