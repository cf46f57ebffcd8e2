#include <weft/stencils/running/device_corners.hpp>

namespace weft::stencils {

DeviceCorners DeviceCorners::of(const Stage& stage, const GridState& grid, gpu::Device& device) {
  using Place = std::array<std::int32_t, 4>;
  const auto& [corners, rows] = stage.corners;
  std::vector<std::pair<Place, double>> all;
  all.reserve(corners.size());
  for (std::int32_t k = 0; const kernels::Corner& corner : corners) {
    const auto row = std::ranges::upper_bound(rows, k++) - rows.begin() - 1;
    all.push_back({{static_cast<int>(row / grid.box.hi[1]), corner.row, corner.column, corner.point}, corner.weight});
  }
  const auto group_of = [&](const std::pair<Place, double>& corner) {
    const auto [x, y, z, point] = corner.first;
    return stage.samples() ? Shift{point, 0, 0} : Shift{x, y, z};
  };
  std::ranges::stable_sort(all, {}, group_of);

  std::vector<std::int32_t> starts{0};
  std::vector<Place> places(all.size());
  std::vector<double> weights(all.size());
  for (std::size_t k = 0; k < all.size(); ++k) {
    std::tie(places[k], weights[k]) = all[k];
    if (k + 1 == all.size() || group_of(all[k]) != group_of(all[k + 1])) starts.push_back(static_cast<int>(k) + 1);
  }
  const std::size_t samples = stage.samples() ? stage.series->values.storage()->owned_values() : 0;
  return {static_cast<int>(starts.size()) - 1,
          {device, starts},
          {device, places},
          {device, weights},
          {device, samples * sizeof(double)}};
}

}  // namespace weft::stencils
