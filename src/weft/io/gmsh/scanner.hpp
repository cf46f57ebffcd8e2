#pragma once

#include <weft/base/fail.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace weft::gmsh {

/// How a file stores the numbers in its main sections.
struct Encoding {
  bool binary = false;
  bool swapped = false;
  int size_bytes = 8;
};

/// Walks through the bytes of a file, and says where it is when something is wrong.
class Scanner {
 public:
  explicit Scanner(std::string_view bytes) : begin_(bytes.data()), next_(begin_), end_(begin_ + bytes.size()) {}

  Encoding encoding;

  /// Numbers in the file's encoding. `what` names one in an error.
  int integer(const char* what) { return encoding.binary ? raw<std::int32_t>(what) : text<int>(what); }
  double real(const char* what) { return encoding.binary ? raw<double>(what) : text<double>(what); }
  std::int64_t size(const char* what) {
    if (!encoding.binary) return text<std::int64_t>(what);
    return encoding.size_bytes == 8 ? raw<std::int64_t>(what) : raw<std::uint32_t>(what);
  }

  /// Passes a real number that may be out of range, as those of an empty bounding box are.
  void skip_real(const char* what);

  /// A number that is text in any encoding.
  template <class T>
  T text(const char* what) {
    skip_space();
    T value{};
    const auto [stop, status] = std::from_chars(next_ + (next_ != end_ && *next_ == '+' ? 1 : 0), end_, value);
    if (status != std::errc() || (stop != end_ && !is_space(*stop))) fail_expected(what);
    next_ = stop;
    return value;
  }

  /// Returns `count`, if the rest of the file has room for so many records of `numbers` numbers each.
  std::size_t bounded(std::int64_t count, std::int64_t numbers, const char* records) const;

  /// Moves past the end of this line, where nothing else may be left.
  void end_line();

  /// The same after a record, which in a binary file has no line of its own.
  void end_record() {
    if (!encoding.binary) end_line();
  }

  /// Moves past a word, if that comes next.
  bool take_word(std::string_view word);

  /// The rest of this line without surrounding space.
  std::string_view line();

  /// Moves past the next line that starts with '$' and returns the rest of it, or nothing at the end of the file.
  std::string_view next_section();

  /// Moves past the last line of a section, which must come next.
  void end_section(std::string_view name);

  /// Moves past the last line of a section, whatever comes before.
  void skip_section(std::string_view name);

  [[noreturn]] void fail_here(std::string_view cause) const;

 private:
  static bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
  bool ends_line(const char* at) const { return *at == '\n' || (*at == '\r' && (at + 1 == end_ || at[1] != '\n')); }
  void skip_space() { next_ = std::find_if_not(next_, end_, is_space); }
  [[noreturn]] void fail_expected(std::string_view what) const;

  template <class T>
  T raw(const char* what) {
    std::array<char, sizeof(T)> bytes{};
    if (end_ - next_ < std::ssize(bytes)) {
      next_ = end_;
      fail_expected(what);
    }
    std::memcpy(bytes.data(), next_, sizeof(T));
    next_ += sizeof(T);
    if (encoding.swapped) std::ranges::reverse(bytes);
    return std::bit_cast<T>(bytes);
  }

  const char *begin_, *next_, *end_;
};

}  // namespace weft::gmsh
