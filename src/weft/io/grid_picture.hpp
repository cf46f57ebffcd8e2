#pragma once

#include <weft/stencils/equation.hpp>

#include <filesystem>

namespace weft::stencils {

struct PictureOptions {
  std::optional<std::string> title{};  ///< the name if not given
  int size = 800;                      ///< pixels along the longer side, from 16 to 4096
  std::optional<double> min{}, max{};  ///< the ends of the colour bar; the extremes if not given
};

/// Draws a function on a 2D grid. Collective.
void write_png(const std::filesystem::path& file, const Function& function, const PictureOptions& options = {});

/// Draws a shot record: the points from left to right, and time, as its negative, from the top down. Collective.
void write_png(const std::filesystem::path& file, const SparseTimeFunction& record, double dt,
               const PictureOptions& options = {});

}  // namespace weft::stencils
