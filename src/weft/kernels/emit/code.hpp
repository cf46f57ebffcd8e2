#pragma once

#include <fmt/ranges.h>  // fmt::format and fmt::join, in every version of fmt

#include <iterator>
#include <string>
#include <utility>

namespace weft::kernels {

/// Indented C text.
class Code {
 public:
  explicit Code(int depth = 0) : depth_(depth) {}

  template <class... Values>
  void line(fmt::format_string<Values...> format, Values&&... values) {
    text_.append(2 * depth_, ' ');
    fmt::format_to(std::back_inserter(text_), format, std::forward<Values>(values)...);
    text_ += '\n';
  }

  /// Starts a block, which close() ends.
  template <class... Values>
  void open(fmt::format_string<Values...> format, Values&&... values) {
    line("{} {{", fmt::format(format, std::forward<Values>(values)...));
    ++depth_;
  }
  void close() {
    --depth_;
    line("}}");
  }

  /// Adds a line where the text ended when it had the size `position`.
  void insert(std::size_t position, const std::string& line) {
    text_.insert(position, std::string(std::size_t{2} * depth_, ' ') + line + '\n');
  }

  void append(const Code& other) { text_ += other.text_; }
  const std::string& text() const { return text_; }

 private:
  std::string text_;
  int depth_;
};

}  // namespace weft::kernels
