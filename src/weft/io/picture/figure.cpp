#include <weft/io/picture/figure.hpp>

#include <weft/io/picture/ticks.hpp>

#include <cmath>

namespace weft::io {
namespace {

constexpr Colour ink{40, 40, 46}, faint_ink{110, 110, 118}, alarm{255, 0, 200};
constexpr const char* alarm_label = "not finite";

Interval colour_range(Interval extremes, std::optional<double> min, std::optional<double> max) {
  if (extremes.empty()) extremes = {0, 0};
  Interval range{min.value_or(extremes.low), max.value_or(extremes.high)};
  // The rounding errors of a constant field must not be spread over the whole bar.
  const double level = min ? range.low : range.high;
  const double least_length = std::max(1e-12 * std::abs(level), 1e-300);
  if ((min && max) || range.length() > least_length) return range;
  const double margin = std::abs(level) > 1e-290 ? std::abs(level) / 10 : 1;
  return {min.value_or(level - margin), max.value_or(level + margin)};
}

/// Averages a pixel's samples, which smooths the outline of the mesh.
void draw_pixel(Canvas& canvas, const Box& box, const Raster& raster, const Interval& range, int x, int y) {
  constexpr int side = Raster::samples_per_pixel;
  double mean_fraction = 0;
  int inside = 0;
  for (int i = 0; i < side * side; ++i) {
    const double value = raster.samples[(y * side + i / side) * raster.columns() + x * side + i % side];
    if (value == Raster::not_finite) return canvas.paint(box.left + x, box.top + y, alarm);
    if (value != Raster::outside)
      mean_fraction += (std::clamp(range.fraction(value), 0.0, 1.0) - mean_fraction) / ++inside;
  }
  canvas.paint(box.left + x, box.top + y, colour_map(mean_fraction), static_cast<double>(inside) / (side * side));
}

int widest_label(const std::vector<Tick>& ticks, int size) {
  int width = 0;
  for (const Tick& tick : ticks) width = std::max(width, Canvas::text_width(tick.label, size));
  return width;
}

/// Where things go. Lengths are in pixels, and most follow from `em`, the size of a label.
struct Figure {
  Figure(const Raster& raster, const Interval& range)
      : em(std::max(14, std::max(raster.width, raster.height) / 44)), line(std::max(1, em / 16)) {
    const auto parts = [](int length, int spacing) { return std::clamp(length / spacing, 1, 10); };
    const int bar_height = std::max(raster.height, 12 * em);
    const int x_label_width = widest_label(round_ticks(raster.x, 10), em);
    x_ticks = round_ticks(raster.x, parts(raster.width, x_label_width + 4 * em));
    y_ticks = round_ticks(raster.y, parts(raster.height, 4 * em));
    bar_ticks = round_ticks(range, parts(bar_height, 3 * em / 2));
    const int left = std::max(widest_label(y_ticks, em), x_label_width / 2) + 2 * em, top = 4 * em;
    field = {left, top + (bar_height - raster.height) / 2, raster.width, raster.height};
    bar = {field.right() + std::max(3 * em / 2, x_label_width / 2), top, 4 * em / 3, bar_height};
  }

  int row_at(const Box& box, const Tick& tick) const {
    return box.top + std::lround((1 - tick.fraction) * (box.height - line));
  }

  void draw_axes(Canvas& canvas) const {
    const int gap = em / 4, x_axis = field.bottom() + gap, y_axis = field.left - gap - line;
    canvas.fill({field.left, x_axis, field.width, line}, faint_ink);
    canvas.fill({y_axis, field.top, line, field.height}, faint_ink);
    for (int free_from = 0; const Tick& tick : x_ticks) {
      const int x = field.left + std::lround(tick.fraction * (field.width - line));
      const int half_label = Canvas::text_width(tick.label, em) / 2;
      if (x - half_label < free_from) continue;
      free_from = x + half_label + em;
      canvas.fill({x, x_axis, line, gap + line}, faint_ink);
      canvas.text(x - half_label, x_axis + em, tick.label, em, faint_ink);
    }
    for (int free_above = field.bottom(); const Tick& tick : y_ticks) {
      const int y = row_at(field, tick);
      if (y > free_above) continue;
      free_above = y - em;
      canvas.fill({y_axis - gap, y, gap, line}, faint_ink);
      canvas.text(y_axis - 2 * gap - Canvas::text_width(tick.label, em), y, tick.label, em, faint_ink);
    }
  }

  void draw_bar(Canvas& canvas) const {
    for (int y = 0; y < bar.height; ++y) {
      canvas.fill({bar.left, bar.top + y, bar.width, 1}, colour_map(1 - (y + 0.5) / bar.height));
    }
    for (const Tick& tick : bar_ticks) {
      canvas.fill({bar.right(), row_at(bar, tick), em / 4, line}, ink);
      canvas.text(bar_labels(), row_at(bar, tick), tick.label, em, ink);
    }
  }

  void draw_alarm_key(Canvas& canvas) const {
    canvas.fill({bar.left, bar.bottom() + em, bar.width, em}, alarm);
    canvas.text(bar_labels(), bar.bottom() + 3 * em / 2, alarm_label, em, ink);
  }

  int bar_labels() const { return bar.right() + em / 2; }

  int em, line;
  std::vector<Tick> x_ticks, y_ticks, bar_ticks;
  Box field, bar;
};

std::string describe_extremes(const Interval& extremes, const Interval& range) {
  if (extremes.empty()) return "no finite values";
  return "min " + number_label(extremes.low, range) + ",  max " + number_label(extremes.high, range);
}

}  // namespace

Canvas draw_figure(const Raster& raster, const std::string& title, std::optional<double> min,
                   std::optional<double> max) {
  const Interval range = colour_range(raster.extremes, min, max);
  const Figure figure(raster, range);
  const int em = figure.em, title_size = 4 * em / 3;
  const std::string extremes = describe_extremes(raster.extremes, range);
  const bool has_alarm = std::ranges::find(raster.samples, Raster::not_finite) != raster.samples.end();

  // Room for the usual labels is always kept, so that the frames of a film have one size.
  const int labels = std::max(widest_label(figure.bar_ticks, em), Canvas::text_width(alarm_label, em));
  const int heading =
      std::max(std::min(Canvas::text_width(title, title_size), 80 * em), Canvas::text_width(extremes, em));
  Canvas canvas(std::max(figure.bar_labels() + labels, figure.field.left + heading) + em,
                figure.bar.bottom() + 5 * em / 2);

  canvas.text(figure.field.left, 4 * em / 3, title, title_size, ink);
  canvas.text(figure.field.left, 11 * em / 4, extremes, em, faint_ink);
  for (int y = 0; y < raster.height; ++y) {
    for (int x = 0; x < raster.width; ++x) draw_pixel(canvas, figure.field, raster, range, x, y);
  }
  figure.draw_axes(canvas);
  figure.draw_bar(canvas);
  if (has_alarm) figure.draw_alarm_key(canvas);
  return canvas;
}

}  // namespace weft::io
