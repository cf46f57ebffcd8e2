#pragma once

#include <cstdint>

namespace weft::tiling {

/// How the first loop to be tiled is cut.
enum class Seeding : std::uint8_t {
  chunks,  ///< into consecutive elements, which is best for a mesh in a good order
  metis,
};

}  // namespace weft::tiling
