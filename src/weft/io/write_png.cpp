#include <weft/io/write_png.hpp>

#include <weft/base/draft.hpp>
#include <weft/base/fail.hpp>
#include <weft/io/on_rank.hpp>
#include <weft/io/picture/figure.hpp>

#include <cmath>

namespace weft {
namespace {

void check_picture(const Function& function, const PngOptions& options) {
  const Mesh& mesh = function.space().mesh();
  if (mesh.dimension() != 2 || mesh.geometric_dimension() != 2) {
    fail("write_png draws flat 2D meshes, but '{}' has {}D cells in {}D; use VtkWriter", function.name(),
         mesh.dimension(), mesh.geometric_dimension());
  }
  if (function.space().element().is_mixed()) {
    fail("'{}' is mixed: give write_png one of its fields, such as sub(0)", function.name());
  }
  if (options.size < 16 || options.size > 4096) fail("a picture's size is from 16 to 4096, not {}", options.size);
  for (const auto& end : {options.min, options.max}) {
    if (end && !std::isfinite(*end)) fail("a colour bar cannot end at {}", *end);
  }
  if (options.min && options.max && *options.min >= *options.max) {
    fail("a colour bar's min must be below its max, but they are {} and {}", *options.min, *options.max);
  }
}

}  // namespace

void write_png(const std::filesystem::path& file, const Function& function, const PngOptions& options) {
  world().fail_together([&] { check_picture(function, options); });
  const io::Raster raster = io::rasterise(io::NodalGrid({function}), !function.shape().empty(), options.size);
  io::on_rank(0, [&] {
    const std::string name = function.shape().empty() ? function.name() : "|" + function.name() + "|";
    const io::Canvas figure = io::draw_figure(raster, options.title.value_or(name), options.min, options.max);
    Draft(file, [&](std::ostream& out) { figure.write_png(out); }).publish();
  });
}

}  // namespace weft
