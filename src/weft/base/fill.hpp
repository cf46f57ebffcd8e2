#pragma once

#include <cstddef>
#include <span>

namespace weft {

/// Sets memory to zero, on all threads if there is much of it.
void clear(std::span<std::byte> memory);

}  // namespace weft
