#include <weft/mesh/hilbert.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

namespace weft::meshing {
namespace {

constexpr int step_bits = 9;  // a table look-up resolves up to this many bits of the position

/// How the curve passes through a cube, after Hamilton, "Compact Hilbert Indices" (2006).
struct Orientation {
  /// Turns into the orientation of the child at `corner`, and returns that child's place along the curve.
  unsigned descend(unsigned corner, unsigned dim) {
    const auto rotate = [dim](unsigned bits, unsigned left) {
      return (bits << left | bits >> (dim - left)) & ((1U << dim) - 1);
    };
    const unsigned turn = (axis + 1) % dim;
    const unsigned gray = rotate(corner ^ entry, dim - turn);
    const unsigned place = gray ^ (gray >> 1) ^ (gray >> 2);
    const unsigned even = place == 0 ? 0 : (place - 1) & ~1U;
    entry ^= rotate(even ^ (even >> 1), turn);
    axis = (turn + (place == 0 ? 0 : std::countr_one((place - 1) | 1U))) % dim;
    return place;
  }

  unsigned entry, axis;
};

/// Maps (orientation, next bits of z, of y, of x) to (orientation, next bits of the position).
std::vector<std::uint16_t> make_table(unsigned dim) {
  const unsigned levels = step_bits / dim;
  std::vector<std::uint16_t> table(dim << dim << step_bits);
  for (unsigned index = 0; index < table.size(); ++index) {
    Orientation orientation{.entry = (index >> step_bits) % (1U << dim), .axis = index >> step_bits >> dim};
    unsigned position = 0;
    for (unsigned level = levels; level-- > 0;) {
      unsigned corner = 0;
      for (unsigned axis = 0; axis < dim; ++axis) corner |= (index >> (axis * levels + level) & 1U) << axis;
      position = position << dim | orientation.descend(corner, dim);
    }
    table[index] = (orientation.axis << dim | orientation.entry) << step_bits | position;
  }
  return table;
}

std::span<const std::uint16_t> table_for(int dim) {
  static const std::array tables{make_table(1), make_table(2), make_table(3)};
  return tables[dim - 1];
}

/// A radix sort, unless its tables would outweigh the items.
void sort_by_upper_half(std::vector<std::uint64_t>& items) {
  constexpr int digit_bits = 11;
  if (items.size() < 1 << digit_bits) {
    std::ranges::sort(items);
    return;
  }
  auto sorted = large_vector<std::uint64_t>(items.size());
  for (int shift = 32; shift < 64; shift += digit_bits) {
    const auto digit = [shift](std::uint64_t item) { return (item >> shift) % (1 << digit_bits); };
    std::array<std::uint32_t, 1 << digit_bits> starts{};
    for (const std::uint64_t item : items) ++starts[digit(item)];
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0U);
    for (const std::uint64_t item : items) sorted[starts[digit(item)]++] = item;
    items.swap(sorted);
  }
}

void sort_along_curve(std::span<std::int32_t> order, const CellShapes& cells, const Box& box) {
  const HilbertCurve curve(cells.points().dim, box, 32);
  auto items = large_vector<std::uint64_t>(order.size());
  for (std::size_t i = 0; i < order.size(); ++i) {
    items[i] = curve.position(cells.centroid(order[i])) << 32 | order[i];
  }
  sort_by_upper_half(items);
  std::ranges::transform(items, order.begin(), [](std::uint64_t item) { return static_cast<std::int32_t>(item); });

  // Where the mesh is much finer than the curve, the cells at one position get a curve of their own.
  constexpr std::size_t crowd = 32;
  for (std::size_t first = 0, last = 0; first < items.size(); first = last) {
    while (last < items.size() && items[last] >> 32 == items[first] >> 32) ++last;
    if (last - first <= crowd) continue;
    const auto run = order.subspan(first, last - first);
    Box around;
    for (const std::int32_t cell : run) around.include(cells.centroid(cell));
    if (around.low != box.low || around.high != box.high) sort_along_curve(run, cells, around);
  }
}

}  // namespace

HilbertCurve::HilbertCurve(int dim, const Box& box, int bits)
    : dim_(dim),
      levels_per_step_(step_bits / dim),
      steps_(std::min(bits / dim, std::numeric_limits<double>::digits) / levels_per_step_),
      table_(table_for(dim)),
      origin_(box.low) {
  double side = 0;
  for (int axis = 0; axis < dim; ++axis) side = std::max(side, box.high[axis] - box.low[axis]);
  const double intervals = std::ldexp(1.0, steps_ * levels_per_step_);
  scale_ = intervals / side;
  last_ = intervals - 1;
}

std::uint64_t HilbertCurve::position(const Point& point) const {
  const auto interval = [&](int axis) {
    const double scaled = (point[axis] - origin_[axis]) * scale_;
    return static_cast<std::int64_t>(scaled > 0 ? std::min(scaled, last_) : 0);  // a box of no size gives NaN
  };
  const std::int64_t x = interval(0), y = interval(1), z = interval(2), mask = (1 << levels_per_step_) - 1;
  std::uint64_t position = 0;
  unsigned orientation = 0;
  for (int shift = (steps_ - 1) * levels_per_step_; shift >= 0; shift -= levels_per_step_) {
    const auto bits =
        ((z >> shift & mask) << levels_per_step_ | (y >> shift & mask)) << levels_per_step_ | (x >> shift & mask);
    const unsigned entry = table_[orientation | bits], place = entry % (1 << step_bits);
    position = position << (dim_ * levels_per_step_) | place;
    orientation = entry - place;
  }
  return position;
}

std::vector<std::int32_t> curve_order(const CellShapes& cells) {
  auto order = large_vector<std::int32_t>(cells.size());
  std::iota(order.begin(), order.end(), 0);
  sort_along_curve(order, cells, bounding_box(cells.points()));
  return order;
}

}  // namespace weft::meshing
