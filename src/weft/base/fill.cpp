#include <weft/base/fill.hpp>

#include <weft/base/threads.hpp>

#include <algorithm>

namespace weft {

void clear(std::span<std::byte> memory) {
  constexpr std::size_t min_bytes_per_thread = std::size_t{256} << 10;
  const int parts = memory.size() < 2 * min_bytes_per_thread ? 1 : threading().threads;
  const auto start = [&](int part) { return memory.data() + memory.size() * part / parts; };
  on_threads(parts, [&](int part) { std::fill(start(part), start(part + 1), std::byte{}); });
}

}  // namespace weft
