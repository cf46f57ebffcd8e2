#pragma once

#include <weft/forms/assembly/function.hpp>

#include <filesystem>
#include <optional>
#include <string>

namespace weft {

struct PngOptions {
  std::optional<std::string> title;  ///< the function's name if not given
  int size = 800;                    ///< pixels along the longer side of the mesh, from 16 to 4096
  std::optional<double> min, max;    ///< the ends of the colour bar; the field's own extremes if not given
};

/// Draws a function on a 2D mesh, or its magnitude if it is a vector or tensor, with axes and a colour bar. Values
/// that are not finite are magenta. Collective.
void write_png(const std::filesystem::path& file, const Function& function, const PngOptions& options = {});

}  // namespace weft
