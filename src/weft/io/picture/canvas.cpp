#include <weft/io/picture/canvas.hpp>

#include <weft/base/fail.hpp>

#include <freetype/freetype.h>
#include <png.h>
#include <pugixml.hpp>

#include <cmath>
#include <memory>
#include <ostream>

extern "C" const unsigned char weft_font[], weft_font_end[];  // see cmake/Font.cmake

namespace weft::io {
namespace {

// The built-in font, at a height of a line in pixels.
class Font {
 public:
  explicit Font(int size) {
    FT_Library library = nullptr;
    invariant(FT_Init_FreeType(&library) == 0, "FreeType starts");
    library_.reset(library);
    FT_Size_RequestRec request{.type = FT_SIZE_REQUEST_TYPE_REAL_DIM, .height = size * subpixels};
    invariant(FT_New_Memory_Face(library, weft_font, weft_font_end - weft_font, 0, &face_) == 0 &&
                  FT_Request_Size(face_, &request) == 0,
              "the built-in font is TrueType");
  }

  double advance(wchar_t character) { return static_cast<double>(load(character, 0).advance.x) / subpixels; }

  // The glyph, moved right by a fraction of a pixel. It lasts until the next call.
  const FT_GlyphSlotRec& render(wchar_t character, double shift) {
    FT_Vector offset{.x = std::lround(shift * subpixels), .y = 0};
    FT_Set_Transform(face_, nullptr, &offset);
    return load(character, FT_LOAD_RENDER);
  }

 private:
  static constexpr long subpixels = 64;

  const FT_GlyphSlotRec& load(wchar_t character, FT_Int32 flags) {
    invariant(FT_Load_Char(face_, character, flags | FT_LOAD_NO_HINTING | FT_LOAD_NO_BITMAP) == 0, "a glyph loads");
    return *face_->glyph;
  }

  std::unique_ptr<FT_LibraryRec_, decltype(&FT_Done_FreeType)> library_{nullptr, FT_Done_FreeType};
  FT_Face face_ = nullptr;  // owned by the library
};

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
  Font font(size);
  const int baseline = middle + std::lround(0.32 * size);
  double pen = left;
  for (const wchar_t character : pugi::as_wide(text)) {
    if (pen >= width_) break;
    const int column = std::floor(pen);
    const FT_GlyphSlotRec& glyph = font.render(character, pen - column);
    const FT_Bitmap& coverage = glyph.bitmap;
    for (int y = 0; y < static_cast<int>(coverage.rows); ++y) {
      for (int x = 0; x < static_cast<int>(coverage.width); ++x) {
        paint(column + glyph.bitmap_left + x, baseline - glyph.bitmap_top + y, colour,
              coverage.buffer[y * coverage.pitch + x] / 255.0);
      }
    }
    pen += font.advance(character);
  }
}

int Canvas::text_width(const std::string& text, int size) {
  Font font(size);
  double width = 0;
  for (const wchar_t character : pugi::as_wide(text)) width += font.advance(character);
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
