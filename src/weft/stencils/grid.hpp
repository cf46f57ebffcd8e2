#pragma once

#include <weft/kernels/sweeps/box.hpp>
#include <weft/op2/set.hpp>

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

namespace weft::stencils {

class Expr;
class SubDomain;
struct GridState;

/// A position. Coordinates beyond the grid's dimension are zero.
using Point = std::array<double, 3>;

enum class Precision : std::uint8_t { float32, float64 };

/// Each list has an entry for each of 1 to 3 axes.
struct GridOptions {
  std::vector<int> shape;         ///< points along each axis; neighbours along the last are neighbours in memory
  std::vector<double> extent{};   ///< from the first point to the last; 1 if neither this nor the spacing is given
  std::vector<double> spacing{};  ///< from one point to the next
  std::vector<double> origin{};   ///< the first point; 0 if not given
  Precision dtype = Precision::float64;
};

/// Evenly spaced points. Ranks share them out along the first axis. It is a handle, and making one is collective.
class Grid {
 public:
  explicit Grid(const GridOptions& options);

  int dimension() const;
  const std::vector<int>& shape() const;
  const std::vector<double>& spacing() const;
  const std::vector<double>& origin() const;
  Precision dtype() const;
  std::int64_t size() const;

  /// The first index along the first axis that this rank owns, and the one after its last.
  std::array<int, 2> local_range() const;

  /// This rank's points in row-major order, for parallel loops. Collective.
  const op2::Set& points() const;

  Expr coordinate(int axis) const;
  Expr x() const;
  Expr y() const;
  Expr z() const;

  /// The length of a time step, and the number of the step times that. Neither is compiled in.
  Expr dt() const;
  Expr time() const;

  /// The points with indices from `begin` up to, but without, `end`.
  SubDomain box(const std::vector<int>& begin, const std::vector<int>& end) const;
  /// The outermost `width` layers of points: at the start or the end of an axis, or all round. And the others.
  SubDomain left(int axis, int width = 1) const;
  SubDomain right(int axis, int width = 1) const;
  SubDomain boundary(int width = 1) const;
  SubDomain interior(int width = 1) const;

  GridState& state() const { return *state_; }
  bool operator==(const Grid&) const = default;

 private:
  std::shared_ptr<GridState> state_;
};

/// Some points of a grid.
class SubDomain {
 public:
  SubDomain(Grid grid, kernels::Boxes boxes) : grid_(std::move(grid)), boxes_(std::move(boxes)) {}

  const Grid& grid() const { return grid_; }
  const kernels::Boxes& boxes() const { return boxes_; }
  std::int64_t size() const { return boxes_.volume(); }

  /// The points in either, in both, and in this one alone.
  SubDomain operator|(const SubDomain& other) const;
  SubDomain operator&(const SubDomain& other) const { return *this - (*this - other); }
  SubDomain operator-(const SubDomain& other) const;

 private:
  Grid grid_;
  kernels::Boxes boxes_;
};

}  // namespace weft::stencils
