#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

namespace weft::kernels {

/// A position on a grid, or the way from one to another. Neighbours along the last axis are neighbours in memory.
using Shift = std::array<int, 3>;

inline Shift plus(const Shift& a, const Shift& b) { return {a[0] + b[0], a[1] + b[1], a[2] + b[2]}; }
inline Shift minus(const Shift& a, const Shift& b) { return {a[0] - b[0], a[1] - b[1], a[2] - b[2]}; }
inline Shift larger(const Shift& a, const Shift& b) {
  return {std::max(a[0], b[0]), std::max(a[1], b[1]), std::max(a[2], b[2])};
}
inline Shift smaller(const Shift& a, const Shift& b) {
  return {std::min(a[0], b[0]), std::min(a[1], b[1]), std::min(a[2], b[2])};
}

/// The positions from `lo` up to, but without, `hi`.
struct Box {
  Shift lo{}, hi{};

  static Box at(const Shift& point) { return {point, plus(point, {1, 1, 1})}; }

  bool empty() const { return lo[0] >= hi[0] || lo[1] >= hi[1] || lo[2] >= hi[2]; }
  Shift extents() const { return minus(hi, lo); }
  std::int64_t volume() const { return empty() ? 0 : std::int64_t{hi[0] - lo[0]} * (hi[1] - lo[1]) * (hi[2] - lo[2]); }

  Box operator&(const Box& other) const { return {larger(lo, other.lo), smaller(hi, other.hi)}; }

  /// The least box round both.
  Box operator|(const Box& other) const {
    return empty() ? other : other.empty() ? *this : Box{smaller(lo, other.lo), larger(hi, other.hi)};
  }

  Box grown(const Shift& width) const { return empty() ? Box{} : Box{minus(lo, width), plus(hi, width)}; }

  /// All that is reached from here by one of some shifts.
  Box swept(const Box& shifts) const {
    return empty() || shifts.empty() ? Box{} : Box{plus(lo, shifts.lo), minus(plus(hi, shifts.hi), {1, 1, 1})};
  }

  /// The part from `begin` to `end` along an axis.
  Box slice(int axis, int begin, int end) const {
    Box part = *this;
    part.lo[axis] = std::max(lo[axis], begin);
    part.hi[axis] = std::min(hi[axis], end);
    return part;
  }

  /// Of shifts: the longest along each axis.
  Shift reach() const { return empty() ? Shift{} : larger(minus({}, lo), minus(hi, {1, 1, 1})); }

  bool operator==(const Box&) const = default;
};

/// Boxes that are not empty and do not overlap.
class Boxes {
 public:
  Boxes() = default;
  Boxes(const Box& box) { add(box); }

  void add(const Box& box);
  void remove(const Box& box);
  void remove(const Boxes& boxes);

  Box hull() const;
  std::int64_t volume() const;
  bool meets(const Boxes& other) const;

  /// All that is reached from here by a shift in one of some boxes.
  Boxes swept(const std::vector<Box>& shifts) const;

  bool empty() const { return boxes_.empty(); }
  auto begin() const { return boxes_.begin(); }
  auto end() const { return boxes_.end(); }
  bool operator==(const Boxes&) const = default;

 private:
  std::vector<Box> boxes_;
};

}  // namespace weft::kernels
