#include <weft/mesh/generators.hpp>

#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>
#include <weft/mesh/number_index.hpp>
#include <weft/mesh/partition.hpp>
#include <weft/mesh/periodic.hpp>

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

  CellType type() const { return options.cell.value_or(simplex); }

  CellType simplex;
  Index bricks;
  Point low, high;
  std::vector<const char*> side_names;
  LatticeOptions options;
  int dim = dimension(simplex);
};

void check(const Lattice& lattice) {
  if (dimension(lattice.type()) != lattice.dim)
    fail("a lattice in {}D cannot have {} cells", lattice.dim, name(lattice.type()));
  for (int axis = 0; axis < 3; ++axis) {
    if (!lattice.options.periodic[axis] || lattice.bricks[axis] >= 2) continue;
    fail("a mesh that is periodic in {0} needs at least 2 cells in {0}, not {1}", "xyz"[axis],
         axis < lattice.dim ? lattice.bricks[axis] : 0);
  }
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

/// The vertices of the cells of one brick, with a bit for each axis along which they are at its far end.
std::vector<std::vector<int>> brick_cells(CellType type) {
  if (type == CellType::quadrilateral) return {{0, 1, 3, 2}};
  if (type == CellType::hexahedron) return {{0, 1, 3, 2, 4, 5, 7, 6}};
  if (type == CellType::prism) return {{0, 1, 3, 4, 5, 7}, {0, 2, 3, 4, 6, 7}};
  // A simplex is a walk from the lowest corner to the highest, one step along each axis in some order.
  std::vector<std::vector<int>> walks;
  std::array steps{1, 2, 4};
  do {
    std::vector<int>& walk = walks.emplace_back(1, 0);
    for (int k = 0; k < dimension(type); ++k) walk.push_back(walk.back() + steps[k]);
  } while (std::next_permutation(steps.begin(), steps.begin() + dimension(type)));
  return walks;
}

/// A facet of one of a brick's cells that lies on a side of the lattice, if the brick has a certain index.
struct SideFacet {
  int axis;
  std::int64_t index;
  Mark mark;
};

std::vector<SideFacet> side_facets(const Lattice& lattice, const std::vector<std::vector<int>>& cells) {
  std::vector<SideFacet> found;
  for (int cell = 0; cell < std::ssize(cells); ++cell) {
    for (int facet = 0; const std::vector<int>& corners : entity_vertices(lattice.type(), lattice.dim - 1)) {
      for (int side = 0; side < 2 * lattice.dim; ++side) {
        const int axis = side / 2, end = side % 2;
        if (!lattice.options.periodic[axis] &&
            std::ranges::all_of(corners, [&](int c) { return (cells[cell][c] >> axis & 1) == end; }))
          found.push_back({axis, end * (lattice.bricks[axis] - 1), {cell, side + 1, facet}});
      }
      ++facet;
    }
  }
  return found;
}

Part::Block make_cells(const Lattice& lattice, std::span<const Range> share, std::int64_t count,
                       const NumberIndex& vertices) {
  Part::Block block{lattice.type(), large_vector<std::int32_t>(count * vertex_count(lattice.type())),
                    large_vector<std::int64_t>(count)};
  const auto cells = brick_cells(lattice.type());
  const std::vector<SideFacet> sides = side_facets(lattice, cells);
  std::int32_t cell = 0;
  std::int32_t* next = block.vertices.data();
  for (const Range& range : share) {
    range.for_each([&](const Index& at) {
      std::array<std::int32_t, 8> corners{};
      for (int bits = 0; bits < 1 << lattice.dim; ++bits)
        corners[bits] =
            vertices.find(lattice.vertex_number({at[0] + (bits & 1), at[1] + (bits >> 1 & 1), at[2] + (bits >> 2)}));
      for (const auto& [axis, index, mark] : sides) {
        if (at[axis] == index) block.marks.push_back({cell + mark.cell, mark.group, mark.facet});
      }
      for (std::int64_t number = lattice.brick_number(at) * std::ssize(cells); const std::vector<int>& row : cells) {
        for (const int bits : row) *next++ = corners[bits];
        block.numbers[cell++] = number++;
      }
    });
  }
  return block;
}

VertexCopy wrapped_vertex(const Lattice& lattice, std::int64_t number) {
  Index at{};
  std::int64_t shift = 0;
  for (int axis = 0; axis < lattice.dim; number /= lattice.bricks[axis++] + 1) {
    at[axis] = number % (lattice.bricks[axis] + 1);
    if (!lattice.options.periodic[axis] || at[axis] < lattice.bricks[axis]) continue;
    at[axis] = 0;
    shift += shift_steps[axis];
  }
  return {lattice.vertex_number(at), shift};
}

Mesh generate(const Lattice& lattice) {
  world().fail_together([&] { check(lattice); });
  const std::vector<Range> share = own_share(lattice);
  std::int64_t cells = 0;
  for (const Range& range : share) cells += range.size() * std::ssize(brick_cells(lattice.type()));
  check_cell_limit(cells);

  Part part{.geometric_dimension = lattice.dim};
  add_vertices(lattice, share, part);
  part.blocks.push_back(make_cells(lattice, share, cells, NumberIndex(part.vertex_numbers)));
  for (int side = 0; side < 2 * lattice.dim; ++side) {
    if (!lattice.options.periodic[side / 2]) part.labels.facets.push_back({side + 1, lattice.side_names[side]});
  }
  for (int axis = 0; axis < lattice.dim; ++axis)
    part.has_shifts = part.has_shifts || (lattice.options.periodic[axis] && lattice.bricks[axis] == 2);
  if (std::ranges::count(lattice.options.periodic, true) > 0)
    join_vertices(part, [&](std::int64_t number) { return wrapped_vertex(lattice, number); });
  return Mesh(balanced(std::move(part)));
}

}  // namespace

Mesh interval(std::int64_t n, double low, double high, const LatticeOptions& options) {
  return generate({CellType::interval, {n, 1, 1}, {low}, {high}, {"left", "right"}, options});
}

Mesh rectangle(std::int64_t nx, std::int64_t ny, const std::array<double, 2>& low, const std::array<double, 2>& high,
               const LatticeOptions& options) {
  return generate({CellType::triangle,
                   {nx, ny, 1},
                   {low[0], low[1]},
                   {high[0], high[1]},
                   {"left", "right", "bottom", "top"},
                   options});
}

Mesh box(std::int64_t nx, std::int64_t ny, std::int64_t nz, const std::array<double, 3>& low,
         const std::array<double, 3>& high, const LatticeOptions& options) {
  return generate(
      {CellType::tetrahedron, {nx, ny, nz}, low, high, {"left", "right", "front", "back", "bottom", "top"}, options});
}

Mesh unit_interval(std::int64_t n, const LatticeOptions& options) { return interval(n, 0, 1, options); }
Mesh unit_square(std::int64_t nx, std::int64_t ny, const LatticeOptions& options) {
  return rectangle(nx, ny, {0, 0}, {1, 1}, options);
}
Mesh unit_cube(std::int64_t nx, std::int64_t ny, std::int64_t nz, const LatticeOptions& options) {
  return box(nx, ny, nz, {0, 0, 0}, {1, 1, 1}, options);
}

}  // namespace weft
