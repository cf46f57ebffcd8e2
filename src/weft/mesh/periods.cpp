#include <weft/mesh/periods.hpp>

#include <weft/mesh/part.hpp>

namespace weft::meshing {

std::optional<std::vector<std::int64_t>> shifts_of_offsets(std::span<const Point> offsets) {
  constexpr double tolerance = 1e-5;    // allows for coordinates that were written in single precision
  constexpr double most_periods = 100;  // so that differences of shifts keep their three counts apart
  struct Period {
    Point vector, across;  // the second is its part at right angles to the earlier periods
  };
  const auto length = [](const Point& a) { return std::sqrt(dot(a, a)); };
  const auto multiple = [](const Point& a, const Period& period) {
    return dot(a, period.across) / dot(period.across, period.across);
  };

  std::vector<std::size_t> order;
  for (std::size_t k = 0; k < offsets.size(); ++k) {
    if (offsets[k] != Point{}) order.push_back(k);
  }
  std::ranges::sort(order, {}, [&](std::size_t k) { return std::pair(dot(offsets[k], offsets[k]), k); });
  std::vector<Period> periods;
  std::vector<std::int64_t> shifts(offsets.size());
  for (const std::size_t k : order) {
    Point rest = offsets[k], across = rest;
    const double noise = tolerance * length(rest);
    for (const Period& period : periods) across = across - multiple(across, period) * period.across;
    if (length(across) > noise && periods.size() < shift_steps.size()) periods.push_back({rest, across});
    for (std::size_t p = periods.size(); p-- > 0;) {
      const double count = std::round(multiple(rest, periods[p]));
      if (!(std::abs(count) <= most_periods)) return std::nullopt;
      rest = rest - count * periods[p].vector;
      shifts[k] += static_cast<std::int64_t>(count) * shift_steps[p];
    }
    if (length(rest) > noise) return std::nullopt;
  }
  return shifts;
}

}  // namespace weft::meshing
