#include <weft/io/xdmf/folds.hpp>

#include <weft/base/buffer.hpp>
#include <weft/base/fail.hpp>

#include <numeric>

namespace weft::xdmf {
namespace {

using Corners = std::array<std::int32_t, 4>;

/// A facet as one cell sees it, filed under its lowest vertex.
struct Side {
  std::uint64_t key;  ///< the other vertices, and the side that the cell is on
  std::int32_t cell;
  auto operator<=>(const Side&) const = default;
};

/// In increasing order, and padded at the end.
Corners sorted_corners(const CellArray& cells, std::size_t cell, int count) {
  Corners corners;
  corners.fill(std::numeric_limits<std::int32_t>::max());
  std::copy_n(&cells.vertices[cell * count], count, corners.begin());
  std::ranges::sort(corners);
  return corners;
}

double signed_size(const Corners& corners, const meshing::Points& points) {
  std::array<meshing::Point, 3> e{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  const meshing::Point origin = points[corners[0]];
  for (int i = 0; i < points.dim; ++i)
    std::ranges::transform(points[corners[i + 1]], origin, e[i].begin(), std::minus());
  return e[0][0] * (e[1][1] * e[2][2] - e[1][2] * e[2][1]) - e[0][1] * (e[1][0] * e[2][2] - e[1][2] * e[2][0]) +
         e[0][2] * (e[1][0] * e[2][1] - e[1][1] * e[2][0]);
}

/// Leaving out the next corner gives a facet of the opposite orientation.
std::uint64_t side_key(const Corners& corners, int dim, int opposite, bool is_positive) {
  std::uint64_t key = 0;
  for (int i = opposite == 0 ? 2 : 1; i <= dim; ++i) {
    if (i != opposite) key = key << 31 | static_cast<std::uint64_t>(corners[i]);
  }
  return key << 1 | (is_positive == (opposite % 2 == 0) ? 1 : 0);
}

}  // namespace

void check_folds(const CellArray& cells, const meshing::Points& points) {
  const int dim = points.dim;
  const std::size_t count = cells.numbers.size();
  if (std::max(count, points.size()) > std::numeric_limits<std::int32_t>::max()) return;  // Mesh refuses that many

  std::vector<std::size_t> ends(points.size() + 1);
  for (std::size_t cell = 0; cell < count; ++cell) {
    const Corners corners = sorted_corners(cells, cell, dim + 1);
    ends[corners[0] + 1] += dim;
    ends[corners[1] + 1] += 1;
  }
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  auto sides = large_vector<Side>(ends.back());
  for (std::size_t cell = 0; cell < count; ++cell) {
    const Corners corners = sorted_corners(cells, cell, dim + 1);
    const double size = signed_size(corners, points);
    if (size == 0) return;  // it has no sides, and Mesh refuses it
    for (int opposite = 0; opposite <= dim; ++opposite) {
      sides[ends[corners[opposite == 0 ? 1 : 0]]++] = {side_key(corners, dim, opposite, size > 0),
                                                       static_cast<std::int32_t>(cell)};
    }
  }
  for (std::size_t vertex = 0, start = 0; vertex < points.size(); start = ends[vertex++]) {
    const std::span around(sides.data() + start, ends[vertex] - start);
    std::ranges::sort(around);
    if (const auto twin = std::ranges::adjacent_find(around, {}, &Side::key); twin != around.end()) {
      fail("the mesh is tangled: cells {} and {} lie on the same side of a facet that they share at vertex {}",
           cells.numbers[twin[0].cell], cells.numbers[twin[1].cell], vertex);
    }
  }
}

}  // namespace weft::xdmf
