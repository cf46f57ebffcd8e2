#pragma once

#include <weft/base/communicator.hpp>

#include <functional>

namespace weft::io {

/// Does some work on one rank while the others wait. If it throws, all ranks do. Collective.
inline void on_rank(int rank, const std::function<void()>& work) {
  world().fail_together([&] {
    if (world().rank() == rank) work();
  });
}

}  // namespace weft::io
