#pragma once

#include <weft/io/picture/colour.hpp>

#include <iosfwd>
#include <string>
#include <vector>

namespace weft::io {

/// Pixels counted from the top left.
struct Box {
  int left, top, width, height;

  int right() const { return left + width; }
  int bottom() const { return top + height; }
};

/// A picture that starts white. Whatever is drawn beyond its edges is dropped.
class Canvas {
 public:
  Canvas(int width, int height);

  void paint(int x, int y, Colour colour, double opacity = 1);
  void fill(const Box& box, Colour colour);

  /// Draws UTF-8 text that starts at `left`, with its digits centred on `middle`. `size` is the height of a line.
  void text(int left, int middle, const std::string& text, int size, Colour colour);
  static int text_width(const std::string& text, int size);

  void write_png(std::ostream& file) const;

 private:
  int width_, height_;
  std::vector<Colour> pixels_;
};

}  // namespace weft::io
