#include <weft/io/grid_picture.hpp>

#include <weft/base/draft.hpp>
#include <weft/base/fail.hpp>
#include <weft/io/on_rank.hpp>
#include <weft/io/picture/figure.hpp>
#include <weft/stencils/data/field.hpp>

#include <cmath>

namespace weft::stencils {
namespace {

/// `value(column, row)` counts both from the top left. The raster has its extent and its size already.
void draw_table(const std::filesystem::path& file, io::Raster raster, int columns, int rows,
                const std::function<double(int, int)>& value, const std::string& name, const PictureOptions& options) {
  io::on_rank(0, [&] {
    if (options.size < 16 || options.size > 4096) fail("a picture's size is from 16 to 4096, not {}", options.size);
    if (!std::isfinite(options.min.value_or(0) - options.max.value_or(0)) ||
        (options.min && options.max && *options.min >= *options.max)) {
      fail("a colour bar needs a finite min below its max");
    }
    for (int row = 0; row < rows; ++row) {
      for (int column = 0; column < columns; ++column) {
        if (std::isfinite(value(column, row))) raster.extremes.include(value(column, row));
      }
    }
    const auto nearest = [](int sample, int samples, int count) {
      return static_cast<int>((sample + 0.5) / samples * count);
    };
    raster.samples.reserve(static_cast<std::size_t>(raster.rows()) * raster.columns());
    for (int row = 0; row < raster.rows(); ++row) {
      for (int column = 0; column < raster.columns(); ++column) {
        const double sample = value(nearest(column, raster.columns(), columns), nearest(row, raster.rows(), rows));
        raster.samples.push_back(std::isfinite(sample) ? sample : io::Raster::not_finite);
      }
    }
    const io::Canvas figure = io::draw_figure(raster, options.title.value_or(name), options.min, options.max);
    Draft(file, [&](std::ostream& out) { figure.write_png(out); }).publish();
  });
}

}  // namespace

void write_png(const std::filesystem::path& file, const Function& function, const PictureOptions& options) {
  const GridState& grid = function.grid()->state();
  if (grid.dimension() != 2)
    fail("write_png draws 2D grids, but that of '{}' is {}D", function.name(), grid.dimension());
  const Shift half_back = kernels::minus(function.field().staggering, {1, 1, 1});
  const Point low = grid.position(grid.box.lo, half_back), high = grid.position(grid.box.hi, half_back);
  const auto pixels = [&](int axis) {
    return std::max(
        1, static_cast<int>(options.size * (high[axis] - low[axis]) / std::max(high[0] - low[0], high[1] - low[1])));
  };
  const int columns = grid.options.shape[0], rows = grid.options.shape[1];
  const std::vector<double> values = function.values();
  draw_table(
      file, {{low[0], high[0]}, {low[1], high[1]}, pixels(0), pixels(1)}, columns, rows,
      [&](int column, int row) { return values[static_cast<std::size_t>(column) * rows + rows - 1 - row]; },
      function.name(), options);
}

void write_png(const std::filesystem::path& file, const SparseTimeFunction& record, double dt,
               const PictureOptions& options) {
  if (!std::isfinite(dt) || dt <= 0) fail("dt must be positive, not {}", dt);
  const int points = record.npoint();
  const std::vector<double> values = record.values();
  draw_table(
      file, {{-0.5, points - 0.5}, {-(record.nt() - 0.5) * dt, 0.5 * dt}, options.size, options.size}, points,
      record.nt(), [&](int point, int step) { return values[static_cast<std::size_t>(step) * points + point]; },
      record.name(), options);
}

}  // namespace weft::stencils
