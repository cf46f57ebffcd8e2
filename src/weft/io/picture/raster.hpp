#pragma once

#include <weft/io/nodal_grid.hpp>
#include <weft/io/picture/interval.hpp>

#include <limits>
#include <vector>

namespace weft::io {

/// A field's values on a regular grid of points that covers a 2D mesh.
struct Raster {
  static constexpr int samples_per_pixel = 2;  ///< along each axis
  // With these two markers, the larger of two samples is the one to keep.
  static constexpr double outside = -std::numeric_limits<double>::infinity();
  static constexpr double not_finite = std::numeric_limits<double>::infinity();

  Interval x, y;      ///< the mesh's extent
  int width, height;  ///< in pixels

  std::vector<double> samples;  ///< (rows(), columns()) from the top left
  Interval extremes;            ///< of the finite values, those at nodes between the samples included

  int columns() const { return width * samples_per_pixel; }
  int rows() const { return height * samples_per_pixel; }
};

/// Samples a grid's one value, or the magnitude of its values, with `size` pixels along the mesh's longer side.
/// Collective. Only rank 0 gets all the samples.
Raster rasterise(const NodalGrid& grid, bool take_magnitude, int size);

}  // namespace weft::io
