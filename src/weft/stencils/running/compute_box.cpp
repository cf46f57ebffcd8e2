#include <weft/stencils/running/compute_box.hpp>

#include <weft/base/communicator.hpp>
#include <weft/base/threads.hpp>

#include <cmath>

namespace weft::stencils {
namespace {

// A NaN counts as large, so that it stays visible.
Box large_values_in(const Box& plane, const Level& level, double threshold, std::vector<double>& values) {
  const auto is_large = [&](double value) { return !(std::abs(value) <= threshold); };
  values.resize(plane.volume());
  level.read(plane, values);
  Box found;
  const int length = plane.extents()[2];
  for (int y = plane.lo[1]; y < plane.hi[1]; ++y) {
    const auto row = std::span(values).subspan(static_cast<std::size_t>(y - plane.lo[1]) * length, length);
    const auto first = static_cast<int>(std::ranges::find_if(row, is_large) - row.begin());
    if (first == length) continue;
    const auto end = static_cast<int>(row.rend() - std::find_if(row.rbegin(), row.rend(), is_large));
    found = found | plane.slice(1, y, y + 1).slice(2, plane.lo[2] + first, plane.lo[2] + end);
  }
  return found;
}

}  // namespace

Box grown_compute_box(Box box, const Box& searched, std::span<const Level* const> levels, double threshold) {
  Boxes shell = searched;
  shell.remove(box);
  std::vector<Box> found(shell.empty() ? 1 : threading().threads, box);
  const auto threads = static_cast<int>(found.size());
  on_threads(threads, [&](int thread) {
    std::vector<double> values;
    for (const Box& part : shell) {
      for (int x = part.lo[0] + thread; x < part.hi[0]; x += threads) {
        for (const Level* level : levels)
          found[thread] = found[thread] | large_values_in(part.slice(0, x, x + 1), *level, threshold, values);
      }
    }
  });
  for (const Box& part : found) box = box | part;
  for (const Box& part : world().all_gather(box)) box = box | part;

  shell.remove(box);
  for (const Box& part : threshold > 0 ? shell : Boxes()) {
    for (const Level* level : levels) level->clear(part);
  }
  return box;
}

}  // namespace weft::stencils
