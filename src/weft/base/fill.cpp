#include <weft/base/fill.hpp>

#include <weft/base/threads.hpp>

#include <algorithm>

namespace weft {

void clear(std::span<std::byte> memory) {
  constexpr std::size_t min_bytes_per_thread = std::size_t{256} << 10;
  const std::size_t parts = memory.size() < 2 * min_bytes_per_thread ? 1 : threading().threads;
#pragma omp parallel for num_threads(parts) if (parts > 1)
  for (std::size_t part = 0; part < parts; ++part) {
    std::fill(memory.data() + memory.size() * part / parts, memory.data() + memory.size() * (part + 1) / parts,
              std::byte{});
  }
}

}  // namespace weft
