#pragma once

#include <array>
#include <cstdint>

namespace weft::io {

/// Red, green and blue in sRGB.
using Colour = std::array<std::uint8_t, 3>;

/// From dark violet at 0 through blue and green to yellow at 1, and the same beyond. Perceived lightness grows evenly,
/// so the map invents no edges and reads in grey too.
Colour colour_map(double fraction);

}  // namespace weft::io
