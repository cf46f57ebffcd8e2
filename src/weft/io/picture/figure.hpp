#pragma once

#include <weft/io/picture/canvas.hpp>
#include <weft/io/picture/raster.hpp>

#include <optional>
#include <string>

namespace weft::io {

/// A field with a title, axes, and a colour bar from `min` to `max`, which default to the field's extremes.
Canvas draw_figure(const Raster& raster, const std::string& title, std::optional<double> min,
                   std::optional<double> max);

}  // namespace weft::io
