#include <weft/mesh/generators.hpp>

#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>
#include <weft/mesh/number_index.hpp>
#include <weft/mesh/partition.hpp>
#include <weft/mesh/points.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace weft {
namespace {

using namespace meshing;
using Index = std::array<std::int64_t, 3>;

/// The indices from `low` up to but excluding `high`.
struct Range {
  std::int64_t size() const { return (high[0] - low[0]) * (high[1] - low[1]) * (high[2] - low[2]); }

  template <class Visit>
  void for_each(const Visit& visit) const {
    for (std::int64_t k = low[2]; k < high[2]; ++k) {
      for (std::int64_t j = low[1]; j < high[1]; ++j) {
        for (std::int64_t i = low[0]; i < high[0]; ++i) visit(Index{i, j, k});
      }
    }
  }

  Index low, high;
};

/// Bricks in rows, with one row in each unused dimension.
struct Lattice {
  std::int64_t brick_number(const Index& at) const { return at[0] + bricks[0] * (at[1] + bricks[1] * at[2]); }
  std::int64_t vertex_number(const Index& at) const {
    return at[0] + (bricks[0] + 1) * (at[1] + (bricks[1] + 1) * at[2]);
  }

  CellType type;
  Index bricks;
  Point low, high;
  std::vector<const char*> side_names;
  int dim = dimension(type);
};

void check(const Lattice& lattice) {
  double bricks = 1;
  for (int axis = 0; axis < lattice.dim; ++axis) {
    const char letter = "xyz"[axis];
    const double low = lattice.low[axis], high = lattice.high[axis], count = static_cast<double>(lattice.bricks[axis]);
    if (count < 1) fail("a mesh needs at least 1 cell in {}, not {}", letter, lattice.bricks[axis]);
    if (!std::isfinite(high - low) || low >= high) {
      fail("a mesh needs a finite, increasing range in {}, not {} to {}", letter, low, high);
    }
    if ((high - low) / count <= 32 * std::numeric_limits<double>::epsilon() * std::max(-low, high)) {
      fail("{} cells from {} to {} in {} are too small for double precision", lattice.bricks[axis], low, high, letter);
    }
    bricks *= count;
  }
  if (bricks > 1e18) fail("a mesh cannot have over {:.0e} cells", bricks);
}

/// Halving the longest side again and again puts the bricks in an order that keeps neighbours close. Appends those
/// from position `first` up to `last` of that order.
void append_share(const Range& range, std::int64_t first, std::int64_t last, std::vector<Range>& share) {
  if (last <= std::max<std::int64_t>(first, 0) || first >= range.size()) return;
  if (first <= 0 && last >= range.size()) return share.push_back(range);
  const int axis = std::ranges::max({2, 1, 0}, {}, [&](int a) { return range.high[a] - range.low[a]; });
  Range lower = range, upper = range;
  lower.high[axis] = upper.low[axis] = std::midpoint(range.low[axis], range.high[axis]);
  append_share(lower, first, last, share);
  append_share(upper, first - lower.size(), last - lower.size(), share);
}

std::vector<Range> own_share(const Lattice& lattice) {
  const Range all{{}, lattice.bricks};
  const auto start = [total = all.size(), ranks = world().size()](std::int64_t rank) {
    return total / ranks * rank + std::min(rank, total % ranks);
  };
  std::vector<Range> share;
  append_share(all, start(world().rank()), start(world().rank() + 1), share);
  return share;
}

void add_vertices(const Lattice& lattice, std::span<const Range> share, Part& part) {
  for (Range range : share) {
    for (int axis = 0; axis < lattice.dim; ++axis) ++range.high[axis];
    range.for_each([&](const Index& at) { part.vertex_numbers.push_back(lattice.vertex_number(at)); });
  }
  sort_unique(part.vertex_numbers);
  part.coordinates = large_vector<double>(part.vertex_numbers.size() * lattice.dim);
  double* coordinate = part.coordinates.data();
  for (std::int64_t number : part.vertex_numbers) {
    for (int axis = 0; axis < lattice.dim; ++axis) {
      const std::int64_t count = lattice.bricks[axis];
      const double fraction = static_cast<double>(number % (count + 1)) / static_cast<double>(count);
      *coordinate++ = std::lerp(lattice.low[axis], lattice.high[axis], fraction);
      number /= count + 1;
    }
  }
}

/// A simplex of a brick is a walk from its lowest corner to its highest, one step along each axis in some order.
std::vector<std::array<int, 3>> walks(int dim) {
  std::vector<std::array<int, 3>> all{{0, 1, 2}};
  for (auto axes = all[0]; std::next_permutation(axes.begin(), axes.begin() + dim);) all.push_back(axes);
  return all;
}

/// Only the facet without the last vertex of a walk can lie on a low side, and only that without the first on a high.
void mark_sides(const Lattice& lattice, const Index& at, const std::array<int, 3>& walk, std::int32_t cell,
                std::vector<Mark>& marks) {
  const int dim = lattice.dim, first = walk[0], last = walk[dim - 1];
  const auto facet_without = [dim](int vertex) { return dim == 1 ? 1 - vertex : vertex; };
  if (at[last] == 0) marks.push_back({cell, 2 * last + 1, facet_without(dim)});
  if (at[first] == lattice.bricks[first] - 1) marks.push_back({cell, 2 * first + 2, facet_without(0)});
}

Part::Block make_cells(const Lattice& lattice, std::span<const Range> share, std::int64_t count,
                       const NumberIndex& vertices) {
  Part::Block block{lattice.type, large_vector<std::int32_t>(count * (lattice.dim + 1)),
                    large_vector<std::int64_t>(count)};
  const auto simplices = walks(lattice.dim);
  const Index strides{1, lattice.vertex_number({0, 1, 0}), lattice.vertex_number({0, 0, 1})};
  std::int32_t cell = 0;
  std::int32_t* corner = block.vertices.data();
  for (const Range& range : share) {
    range.for_each([&](const Index& at) {
      std::int64_t number = lattice.brick_number(at) * std::ssize(simplices);
      for (const std::array<int, 3>& walk : simplices) {
        std::int64_t vertex = lattice.vertex_number(at);
        *corner++ = vertices.find(vertex);
        for (int step = 0; step < lattice.dim; ++step) *corner++ = vertices.find(vertex += strides[walk[step]]);
        mark_sides(lattice, at, walk, cell, block.marks);
        block.numbers[cell++] = number++;
      }
    });
  }
  return block;
}

Mesh generate(const Lattice& lattice) {
  world().fail_together([&] { check(lattice); });
  const std::vector<Range> share = own_share(lattice);
  std::int64_t cells = 0;
  for (const Range& range : share) cells += range.size() * std::ssize(walks(lattice.dim));
  check_cell_limit(cells);

  Part part{.geometric_dimension = lattice.dim};
  add_vertices(lattice, share, part);
  part.blocks.push_back(make_cells(lattice, share, cells, NumberIndex(part.vertex_numbers)));
  for (int side = 0; side < 2 * lattice.dim; ++side) part.labels.facets.push_back({side + 1, lattice.side_names[side]});
  return Mesh(balanced(std::move(part)));
}

}  // namespace

Mesh interval(std::int64_t n, double low, double high) {
  return generate({CellType::interval, {n, 1, 1}, {low}, {high}, {"left", "right"}});
}

Mesh rectangle(std::int64_t nx, std::int64_t ny, const std::array<double, 2>& low, const std::array<double, 2>& high) {
  return generate(
      {CellType::triangle, {nx, ny, 1}, {low[0], low[1]}, {high[0], high[1]}, {"left", "right", "bottom", "top"}});
}

Mesh box(std::int64_t nx, std::int64_t ny, std::int64_t nz, const std::array<double, 3>& low,
         const std::array<double, 3>& high) {
  return generate(
      {CellType::tetrahedron, {nx, ny, nz}, low, high, {"left", "right", "front", "back", "bottom", "top"}});
}

Mesh unit_interval(std::int64_t n) { return interval(n, 0, 1); }
Mesh unit_square(std::int64_t nx, std::int64_t ny) { return rectangle(nx, ny, {0, 0}, {1, 1}); }
Mesh unit_cube(std::int64_t nx, std::int64_t ny, std::int64_t nz) { return box(nx, ny, nz, {0, 0, 0}, {1, 1, 1}); }

}  // namespace weft
