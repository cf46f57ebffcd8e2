#pragma once

#include <cstdint>

namespace weft::kernels {

/// What a kernel does to an argument. Races, halo exchanges and reductions all follow from this.
enum class Access : std::uint8_t { read, write, rw, inc, min, max };

constexpr bool reads(Access access) { return access == Access::read || access == Access::rw; }
constexpr bool reduces(Access access) {
  return access == Access::inc || access == Access::min || access == Access::max;
}

constexpr const char* name(Access access) {
  constexpr const char* names[] = {"read", "write", "rw", "inc", "min", "max"};
  return names[static_cast<int>(access)];
}

}  // namespace weft::kernels
