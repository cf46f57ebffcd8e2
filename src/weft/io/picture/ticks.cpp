#include <weft/io/picture/ticks.hpp>

#include <fmt/format.h>

#include <cmath>

namespace weft::io {
namespace {

/// The least of 1, 2 and 5 times a power of ten that is no less than `least`.
double round_step(double least) {
  const double power = std::pow(10, std::floor(std::log10(least)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power >= least * (1 - 1e-9)) return factor * power;
  }
  return 10 * power;
}

}  // namespace

std::vector<Tick> round_ticks(const Interval& range, int parts) {
  const double step = round_step(range.high / parts - range.low / parts);
  const double first = std::ceil(range.low / step - 1e-6);
  std::vector<Tick> ticks;
  for (int i = 0; i <= parts && first + i <= range.high / step + 1e-6; ++i) {
    const double value = (first + i) * step;
    ticks.push_back({range.fraction(value), number_label(value, range)});
  }
  return ticks;
}

std::string number_label(double value, const Interval& range) {
  const double largest = std::max(std::abs(range.low), std::abs(range.high));
  const double shared_digits = range.length() > 0 ? std::floor(std::log10(largest / range.length())) : 0;
  const int digits = static_cast<int>(std::clamp(4 + shared_digits, 4.0, 15.0));
  std::string label = fmt::format("{:.{}g}", value == 0 ? 0 : value, digits);
  return label.starts_with('-') ? label.replace(0, 1, "\u2212") : label;
}

}  // namespace weft::io
