#include <weft/io/picture/colour.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace weft::io {
namespace {

std::uint8_t encode_srgb(double linear) {
  linear = std::clamp(linear, 0.0, 1.0);
  return std::lround(255 * (linear < 0.0031308 ? 12.92 * linear : 1.055 * std::pow(linear, 1 / 2.4) - 0.055));
}

/// From Oklab, a colour space in which distances follow perception.
Colour from_oklab(double lightness, double a, double b) {
  const double l = std::pow(lightness + 0.39634 * a + 0.21580 * b, 3);
  const double m = std::pow(lightness - 0.10556 * a - 0.06385 * b, 3);
  const double s = std::pow(lightness - 0.08948 * a - 1.29149 * b, 3);
  return {encode_srgb(4.07674 * l - 3.30771 * m + 0.23097 * s), encode_srgb(-1.26844 * l + 2.60976 * m - 0.34132 * s),
          encode_srgb(-0.00420 * l - 0.70342 * m + 1.70761 * s)};
}

// The chroma dips in the middle, where sRGB has no stronger teal.
Colour on_spiral(double t) {
  const double hue = std::lerp(305, 102, t) * std::numbers::pi / 180, chroma = 0.1 + 0.24 * std::pow(t - 0.41, 2);
  return from_oklab(std::lerp(0.28, 0.92, t), chroma * std::cos(hue), chroma * std::sin(hue));
}

}  // namespace

Colour colour_map(double fraction) {
  constexpr int steps = 1024;
  static const auto table = [] {
    std::array<Colour, steps + 1> colours;
    for (int i = 0; i <= steps; ++i) colours[i] = on_spiral(static_cast<double>(i) / steps);
    return colours;
  }();
  return table[std::lround(std::clamp(fraction, 0.0, 1.0) * steps)];
}

}  // namespace weft::io
