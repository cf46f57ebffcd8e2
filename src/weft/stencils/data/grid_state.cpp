#include <weft/stencils/data/grid_state.hpp>

#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>

#include <cmath>

namespace weft::stencils {
namespace {

constexpr std::int64_t line_bytes = 64;

// How far apart the first multiples of a stride stay among the sets of a cache, from 0 to about a third.
double spread_over_sets(std::int64_t lines, std::int64_t sets) {
  double least = 1;
  for (std::int64_t k = 1; k <= std::min<std::int64_t>(32, sets / 4); ++k) {
    const std::int64_t set = k * lines % sets;
    least = std::min(least, static_cast<double>(k * std::min(set, sets - set)) / static_cast<double>(sets));
  }
  return least;
}

std::int64_t spread_stride(std::int64_t lines) {
  const auto spread = [](std::int64_t stride) {
    return std::min(spread_over_sets(stride, 64), spread_over_sets(stride, 1024));
  };
  std::int64_t best = lines;
  for (std::int64_t stride = lines; stride <= lines + std::min<std::int64_t>(lines / 16, 256); ++stride) {
    if (spread(stride) > spread(best)) best = stride;
  }
  return best;
}

}  // namespace

int GridState::inner_axis(int axis) const {
  if (axis < 0 || axis >= dimension()) fail("a grid in {}D has no axis {}; they count from 0", dimension(), axis);
  return axis == dimension() - 1 ? 2 : axis;
}

Shift GridState::inner(const std::vector<int>& values, int missing) const {
  if (std::ssize(values) != dimension()) {
    fail("a grid in {0}D needs a number for each of its {0} axes, but got {1}", dimension(), values.size());
  }
  Shift result{missing, missing, missing};
  for (int axis = 0; axis < dimension(); ++axis) result[inner_axis(axis)] = values[axis];
  return result;
}

std::vector<int> GridState::outer(const Shift& values) const {
  std::vector<int> result(dimension());
  for (int axis = 0; axis < dimension(); ++axis) result[axis] = values[inner_axis(axis)];
  return result;
}

Point GridState::position(const Shift& point, const Shift& staggering) const {
  Point result{};
  for (int axis = 0; axis < dimension(); ++axis) {
    const int along = inner_axis(axis);
    result[axis] = options.origin[axis] + (point[along] + 0.5 * staggering[along]) * options.spacing[axis];
  }
  return result;
}

Box GridState::owned() const { return share(world().rank()) & box; }

Box GridState::share(int rank) const {
  if (starts[rank] == starts[rank + 1]) return {};
  const Box all = box.grown(halo);
  const int axis = split_axis();
  return all.slice(axis, rank == 0 ? all.lo[axis] : starts[rank],
                   starts[rank + 1] == starts.back() ? all.hi[axis] : starts[rank + 1]);
}

kernels::ArrayLayout padded_layout(const Shift& extents, ScalarType real) {
  const auto per_line = static_cast<std::int64_t>(line_bytes / byte_size(real));
  std::int64_t row = (extents[2] + per_line - 1) / per_line;
  if (row % 8 == 0) ++row;
  return {{spread_stride(row * extents[1]) * per_line, row * per_line, 1}};
}

kernels::ArrayLayout field_layout(const GridState& grid) {
  if (grid.dimension() == 1) return {{0, 0, 1}};
  return padded_layout(grid.box.grown(grid.halo).extents(), grid.real);
}

bool is_inside(const GridState& grid, const Point& position) {
  constexpr double slack = 1e-9;
  for (int axis = grid.dimension(); axis < 3; ++axis) {
    if (position[axis] == 0) continue;
    fail("({}, {}, {}) has too many coordinates for a grid in {}D", position[0], position[1], position[2],
         grid.dimension());
  }
  for (int axis = 0; axis < grid.dimension(); ++axis) {
    const double cells = (position[axis] - grid.options.origin[axis]) / grid.options.spacing[axis];
    if (!(cells >= -slack && cells <= grid.options.shape[axis] - 1 + slack)) return false;
  }
  return true;
}

std::vector<std::pair<Shift, double>> corners_of(const GridState& grid, const Point& position,
                                                 const Shift& staggering) {
  std::vector<std::pair<Shift, double>> corners{{Shift{}, 1.0}};
  for (int axis = 0; axis < grid.dimension(); ++axis) {
    const int along = grid.inner_axis(axis);
    const double cells =
        (position[axis] - grid.options.origin[axis]) / grid.options.spacing[axis] - 0.5 * staggering[along];
    const double below = std::floor(cells);
    std::vector<std::pair<Shift, double>> doubled;
    for (auto [corner, weight] : corners) {
      for (const int side : {0, 1}) {
        corner[along] = static_cast<int>(below) + side;
        const double share = side == 0 ? 1 - (cells - below) : cells - below;
        if (share != 0 && corner[along] >= 0 && corner[along] < grid.box.hi[along])
          doubled.emplace_back(corner, weight * share);
      }
    }
    corners = std::move(doubled);
  }
  return corners;
}

}  // namespace weft::stencils
