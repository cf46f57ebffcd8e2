#include <weft/io/picture/canvas.hpp>

#include <weft/base/fail.hpp>

#include <png.h>
#include <pugixml.hpp>
#define STBTT_STATIC
#define STB_TRUETYPE_IMPLEMENTATION
#include <stb/stb_truetype.h>

#include <cmath>
#include <ostream>

extern "C" const unsigned char weft_font[];  // see cmake/Font.cmake

namespace weft::io {
namespace {

const stbtt_fontinfo* font() {
  static const stbtt_fontinfo info = [] {
    stbtt_fontinfo loaded{};
    invariant(stbtt_InitFont(&loaded, weft_font, 0) != 0, "the built-in font is TrueType");
    return loaded;
  }();
  return &info;
}

float font_scale(int size) { return stbtt_ScaleForPixelHeight(font(), static_cast<float>(size)); }

float advance(wchar_t character, int size) {
  int units = 0;
  stbtt_GetCodepointHMetrics(font(), character, &units, nullptr);
  return units * font_scale(size);
}

}  // namespace

Canvas::Canvas(int width, int height) : width_(width), height_(height), pixels_(width * height, {255, 255, 255}) {}

void Canvas::paint(int x, int y, Colour colour, double opacity) {
  if (x < 0 || x >= width_ || y < 0 || y >= height_) return;
  Colour& pixel = pixels_[y * width_ + x];
  for (int i = 0; i < 3; ++i) pixel[i] = std::lround(pixel[i] + opacity * (colour[i] - pixel[i]));
}

void Canvas::fill(const Box& box, Colour colour) {
  for (int y = box.top; y < box.bottom(); ++y) {
    for (int x = box.left; x < box.right(); ++x) paint(x, y, colour);
  }
}

void Canvas::text(int left, int middle, const std::string& text, int size, Colour colour) {
  const float scale = font_scale(size);
  const int baseline = middle + std::lround(0.32 * size);
  float pen = left;
  for (const wchar_t character : pugi::as_wide(text)) {
    if (pen >= width_) break;
    Box glyph{};
    unsigned char* const coverage =
        stbtt_GetCodepointBitmapSubpixel(font(), scale, scale, pen - std::floor(pen), 0, character, &glyph.width,
                                         &glyph.height, &glyph.left, &glyph.top);
    for (int i = 0; i < glyph.width * glyph.height; ++i) {
      paint(std::floor(pen) + glyph.left + i % glyph.width, baseline + glyph.top + i / glyph.width, colour,
            coverage[i] / 255.0);
    }
    stbtt_FreeBitmap(coverage, nullptr);
    pen += advance(character, size);
  }
}

int Canvas::text_width(const std::string& text, int size) {
  float width = 0;
  for (const wchar_t character : pugi::as_wide(text)) width += advance(character, size);
  return std::ceil(width);
}

void Canvas::write_png(std::ostream& file) const {
  png_image image{.version = PNG_IMAGE_VERSION,
                  .width = static_cast<png_uint_32>(width_),
                  .height = static_cast<png_uint_32>(height_),
                  .format = PNG_FORMAT_RGB};
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::vector<char> bytes(size);
  if (png_image_write_to_memory(&image, bytes.data(), &size, 0, pixels_.data(), 0, nullptr) == 0) {
    fail("cannot encode a picture: {}", image.message);
  }
  file.write(bytes.data(), size);
}

}  // namespace weft::io
