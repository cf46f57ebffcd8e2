#include <weft/kernels/denoise.hpp>

#include <algorithm>
#include <cmath>
#include <vector>

namespace weft::kernels {

void denoise(std::span<double> values) {
  if (values.empty() || !std::ranges::all_of(values, [](double value) { return std::isfinite(value); })) return;
  std::vector<double*> by_magnitude;
  for (double& value : values) by_magnitude.push_back(&value);
  std::ranges::sort(by_magnitude, {}, [](const double* value) { return std::abs(*value); });
  const double tolerance = 4e-15 * std::abs(*by_magnitude.back());

  for (auto first = by_magnitude.begin(); first != by_magnitude.end();) {
    const double limit = std::abs(**first) + tolerance;
    const auto last = std::find_if(first, by_magnitude.end(), [&](double* value) { return std::abs(*value) > limit; });
    double common = std::abs(*first[(last - first) / 2]);
    if (std::abs(common - std::round(common)) <= tolerance) common = std::round(common);
    for (; first != last; ++first) **first = common == 0 ? 0 : std::copysign(common, **first);
  }
}

}  // namespace weft::kernels
