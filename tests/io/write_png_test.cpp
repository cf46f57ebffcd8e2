#include <png.h>

#include <weft/io/picture/colour.hpp>
#include <weft/io/picture/raster.hpp>
#include <weft/io/picture/ticks.hpp>
#include <weft/weft.hpp>

#include <cmath>

#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/meshes.hpp"

namespace weft::test {
namespace {

using io::Colour;
using io::colour_map;
using io::Raster;

/// Calls `check(x, y, value)` for each sample, on the rank that has them.
void for_each_sample(const Raster& raster, const std::function<void(double, double, double)>& check) {
  for (int i = 0; world().rank() == 0 && i < std::ssize(raster.samples) && !testing::Test::HasFailure(); ++i) {
    const int row = i / raster.columns(), column = i % raster.columns();
    check(raster.x.low + (column + 0.5) / raster.columns() * raster.x.length(),
          raster.y.high - (row + 0.5) / raster.rows() * raster.y.length(), raster.samples[i]);
  }
}

TEST(ParallelRaster, SamplesAHighOrderFieldExactlyAndLeavesNoGaps) {
  const auto exact = [](const Point& p) { return std::pow(p[0], 4) - 3 * p[0] * p[1] * p[1]; };
  const Function f(FunctionSpace(rectangle(2, 1, {-1, 2}, {1, 3}), Lagrange(4)));
  const Raster raster = io::rasterise(io::NodalGrid({f.interpolate(exact)}), false, 40);
  EXPECT_EQ(raster.width, 40);
  EXPECT_EQ(raster.height, 20);
  EXPECT_NEAR(raster.extremes.low, -26, 1e-12);
  EXPECT_NEAR(raster.extremes.high, 28, 1e-12);
  for_each_sample(raster, [&](double x, double y, double value) { EXPECT_NEAR(value, exact({x, y}), 1e-12); });
}

TEST(ParallelRaster, FollowsCurvedCellsOfTwoShapes) {
  const auto shift = [](double y) { return y * (0.7 - y); };  // largest between two nodes
  const Mesh mesh =
      mapped(hybrid(CellType::quadrilateral, 2), 2, 2, [&](const Point& p) { return Point{p[0] + shift(p[1]), p[1]}; });
  const Function f(FunctionSpace(mesh, Lagrange(1)));
  f.interpolate([&](const Point& p) { return p[0] - shift(p[1]) + 2 * p[1]; });
  const Raster raster = io::rasterise(io::NodalGrid({f}), false, 50);
  EXPECT_NEAR(raster.x.high, 1 + shift(0.35), 1e-5);
  for_each_sample(raster, [&](double x, double y, double value) {
    if (const double across = x - shift(y); across < 0 || across > 1) {
      EXPECT_EQ(value, Raster::outside);
    } else {
      EXPECT_NEAR(value, across + 2 * y, 1e-12);
    }
  });
}

TEST(ParallelRaster, CoversAPeriodicMeshOnce) {
  const Function f(FunctionSpace(unit_square(3, 3, {CellType::quadrilateral, {true, true}}), Lagrange(2)));
  const auto exact = [](const Point& p) { return p[0] * (1 - p[0]) * p[1] * (1 - p[1]); };
  const Raster raster = io::rasterise(io::NodalGrid({f.interpolate(exact)}), false, 20);
  EXPECT_NEAR(raster.x.length(), 1, 1e-14);
  for_each_sample(raster, [&](double x, double y, double value) { EXPECT_NEAR(value, exact({x, y}), 1e-13); });
}

TEST(ParallelRaster, DrawsAnExtrudedMeshOverItsTerrain) {
  const Mesh base = unit_interval(3);
  const ExtrudedMesh mesh(base, 4, {.bottom = SpatialCoordinate(base)[0] / 2, .top = 1});
  const Function f(FunctionSpace(mesh, TensorProductElement(Lagrange(2), DG(1))));
  const Raster raster =
      io::rasterise(io::NodalGrid({f.interpolate([](const Point& p) { return p[0] * p[1]; })}), false, 21);
  for_each_sample(raster, [&](double x, double y, double value) {
    if (y < x / 2) {
      EXPECT_EQ(value, Raster::outside);
    } else {
      EXPECT_NEAR(value, x * y, 1e-12);
    }
  });
}

TEST(ParallelRaster, KeepsAJumpSharp) {
  const Function f(FunctionSpace(rectangle(2, 1, {-1, 2}, {1, 3}), DG(0)));
  const Raster raster =
      io::rasterise(io::NodalGrid({f.interpolate(sign(SpatialCoordinate(f.space().mesh())[0]))}), false, 40);
  for_each_sample(raster, [&](double x, double, double value) { EXPECT_NEAR(value, x < 0 ? -1 : 1, 1e-12); });
}

TEST(ParallelRaster, ShowsMagnitudesAndHoles) {
  const Mesh plate = read_mesh(data_file("fem/meshes/plate.msh"));
  const Function f(FunctionSpace(plate, Lagrange(1, {2})));
  const Raster raster = io::rasterise(io::NodalGrid({f.interpolate(SpatialCoordinate(plate))}), true, 200);
  double area = 0;
  for_each_sample(raster, [&](double x, double y, double value) {
    if (value == Raster::outside) return;
    EXPECT_NEAR(value, std::hypot(x, y), 1e-12);
    area += 2.0 / raster.samples.size();
  });
  EXPECT_NEAR(world().sum(area), 1.85608, 1e-3);
}

struct ParallelPng : testing::Test {
  /// How many pixels of a new picture have each colour.
  std::map<Colour, int> draw(const Function& function, const PngOptions& options) const {
    write_png(file, function, options);
    png_image image{.version = PNG_IMAGE_VERSION};
    EXPECT_TRUE(png_image_begin_read_from_file(&image, file.c_str())) << image.message;
    image.format = PNG_FORMAT_RGB;
    std::vector<Colour> pixels(image.width * image.height);
    EXPECT_TRUE(png_image_finish_read(&image, nullptr, pixels.data(), 0, nullptr)) << image.message;
    std::map<Colour, int> counts;
    for (const Colour& pixel : pixels) ++counts[pixel];
    return counts;
  }

  static constexpr Colour magenta{255, 0, 200};
  ScratchDirectory scratch;
  std::filesystem::path file = scratch.path() / "new" / "f.png";
  Function f{FunctionSpace(rectangle(40, 20, {0, 0}, {2, 1}), Lagrange(1)), "φ"};
};

// The colour bar adds a row or two of 18 pixels to any colour.
TEST_F(ParallelPng, ColoursByTheGivenRange) {
  f.interpolate([](const Point& p) { return p[0]; });
  auto counts = draw(f, {.size = 200, .min = 0.5, .max = 1});
  EXPECT_NEAR(counts[colour_map(0)], 50 * 100, 60);
  EXPECT_NEAR(counts[colour_map(1)], 100 * 100, 60);
  EXPECT_EQ(counts[magenta], 0);
}

TEST_F(ParallelPng, AConstantFieldHasOneColour) {
  for (const double value : {0.0, 0.63, -1e300, 1e-310}) {
    f.interpolate([&](const Point&) { return value; });
    EXPECT_NEAR(draw(f, {.size = 200})[colour_map(0.5)], 200 * 100, 60) << value;
  }
}

TEST_F(ParallelPng, ShowsValuesThatAreNotFiniteEvenBetweenPixels) {
  f.interpolate([](const Point&) { return NAN; });
  const int key = draw(f, {.size = 16})[magenta] - 16 * 8;
  EXPECT_GT(key, 0);
  for (const double bad : {NAN, INFINITY, -INFINITY}) {
    f.interpolate([&](const Point& p) { return std::hypot(p[0] - 1, p[1] - 0.5) < 0.01 ? bad : p[0]; });
    const int marked = draw(f, {.size = 16})[magenta] - key;
    EXPECT_TRUE(marked >= 1 && marked <= 9) << marked << " pixels for " << bad;
  }
}

TEST_F(ParallelPng, RefusesWhatItCannotDraw) {
  EXPECT_ERROR(write_png(file, Function(FunctionSpace(unit_cube(1, 1, 1), Lagrange(1)))), "3D cells");
  EXPECT_ERROR(write_png(file, Function(FunctionSpace(f.space().mesh(), Lagrange(1) * Lagrange(1)))), "sub(0)");
  EXPECT_ERROR(write_png(file, f, {.size = 100000}), "100000", "4096");
  EXPECT_ERROR((write_png(file, f, {.min = 2, .max = 1})), "2 and 1");
  EXPECT_ERROR(write_png(file, f, {.max = NAN}), "nan");
  EXPECT_ERROR(write_png(scratch.write("file", "") / "f.png", f), "cannot make the folder");
}

TEST(ColourMap, GrowsLighterEvenly) {
  const auto lightness = [](const Colour& colour) {  // CIE L*, which the map is not built from
    const auto linear = [&](int i) { return std::pow((colour[i] / 255.0 + 0.055) / 1.055, 2.4); };
    return 116 * std::cbrt(0.2126 * linear(0) + 0.7152 * linear(1) + 0.0722 * linear(2)) - 16;
  };
  const double mean_step = (lightness(colour_map(1)) - lightness(colour_map(0))) / 10;
  EXPECT_GT(mean_step, 7);
  for (int i = 0; i < 10; ++i) {
    EXPECT_NEAR(lightness(colour_map((i + 1) / 10.0)) - lightness(colour_map(i / 10.0)), mean_step, mean_step / 4);
  }
}

TEST(Ticks, AreRoundAndDistinct) {
  const auto labels = [](const io::Interval& range, int parts) {
    std::string text;
    for (const io::Tick& tick : io::round_ticks(range, parts)) text += tick.label + " ";
    return text;
  };
  EXPECT_EQ(labels({-0.3, 0.3}, 6), "−0.3 −0.2 −0.1 0 0.1 0.2 0.3 ");
  EXPECT_EQ(labels({0.013, 0.98}, 5), "0.2 0.4 0.6 0.8 ");
  EXPECT_EQ(labels({1000.0001, 1000.0003}, 2), "1000.0001 1000.0002 1000.0003 ");
  EXPECT_EQ(labels({0, 2e-9}, 2), "0 1e-09 2e-09 ");
}

}  // namespace
}  // namespace weft::test
