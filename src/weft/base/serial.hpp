#pragma once

#include <atomic>
#include <cstdint>

namespace weft {

/// A number above 0 that no earlier call has returned. Unlike an address, it is safe in a key that outlives its object.
inline std::uint64_t new_serial() {
  static std::atomic<std::uint64_t> count = 0;
  return ++count;
}

}  // namespace weft
