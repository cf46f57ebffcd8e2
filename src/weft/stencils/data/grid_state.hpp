#pragma once

#include <weft/kernels/sweeps/sweep.hpp>
#include <weft/stencils/grid.hpp>

#include <optional>

namespace weft::stencils {

using kernels::Box;
using kernels::Boxes;
using kernels::Node;
using kernels::ScalarType;
using kernels::Shift;

/// Inside, every grid has three axes. A plane lacks the middle one, and a line has only the last.
struct GridState {
  GridOptions options;
  ScalarType real;
  Box box;
  std::vector<int> starts;  ///< of each rank's share along the split axis, and their end; those without any come last
  Shift halo{};             ///< the farthest that any stencil so far has reached
  std::optional<op2::Set> points{};

  int dimension() const { return static_cast<int>(options.shape.size()); }

  /// Throws unless the grid has this axis.
  int inner_axis(int axis) const;
  int split_axis() const { return inner_axis(0); }

  /// A value for each of the grid's axes on the inner ones, and back.
  Shift inner(const std::vector<int>& values, int missing) const;
  std::vector<int> outer(const Shift& values) const;

  /// The coordinates of a point that is moved on by half a cell along some axes.
  Point position(const Shift& point, const Shift& staggering) const;

  Box owned() const;

  /// A rank's points with the halo that lies outside the grid beside them.
  Box share(int rank) const;
};

/// Strides for rows and planes that hold at least so many values, start on cache lines, and spread over a cache's sets.
kernels::ArrayLayout padded_layout(const Shift& extents, ScalarType real);

/// That of all fields on a grid with its present halo. It is the same on all ranks, and so is generated code.
kernels::ArrayLayout field_layout(const GridState& grid);

/// The grid points round a position, with the weights of multilinear interpolation. Those outside the grid are left
/// out.
std::vector<std::pair<Shift, double>> corners_of(const GridState& grid, const Point& position, const Shift& staggering);

/// Whether a position lies between the first and the last point, to rounding. Throws if it has too many coordinates.
bool is_inside(const GridState& grid, const Point& position);

}  // namespace weft::stencils
