#include <weft/io/gmsh/scanner.hpp>

#include <weft/io/reading/same_name.hpp>

#include <string>

namespace weft::gmsh {

std::size_t Scanner::bounded(std::int64_t count, std::int64_t numbers, const char* records) const {
  const int least_bytes = encoding.binary ? 4 : 2;
  if (count < 0 || count > (end_ - next_) / (numbers * least_bytes)) {
    fail_here(
        fmt::format("{} {} are announced, which the remaining {} bytes cannot hold", count, records, end_ - next_));
  }
  return count;
}

void Scanner::skip_real(const char* what) {
  if (encoding.binary) {
    raw<double>(what);
    return;
  }
  skip_space();
  if (next_ == end_) fail_expected(what);
  next_ = std::find_if(next_, end_, is_space);
}

void Scanner::end_line() {
  for (; next_ != end_; ++next_) {
    if (ends_line(next_)) {
      ++next_;
      return;
    }
    if (!is_space(*next_)) fail_expected("the end of the line");
  }
}

bool Scanner::take_word(std::string_view word) {
  skip_space();
  const char* last = std::find_if(next_, end_, is_space);
  if (!same_name({next_, last}, word)) return false;
  next_ = last;
  return true;
}

std::string_view Scanner::line() {
  const char* last = next_;
  while (last != end_ && !ends_line(last)) ++last;
  const char* first = std::find_if_not(next_, last, is_space);
  next_ = last == end_ ? end_ : last + 1;
  while (last != first && is_space(last[-1])) --last;
  return {first, last};
}

std::string_view Scanner::next_section() {
  while (next_ != end_) {
    const std::string_view found = line();
    if (found.size() > 1 && found.front() == '$') return found.substr(1);
  }
  return {};
}

void Scanner::end_section(std::string_view name) {
  const std::string last = fmt::format("$End{}", name);
  skip_space();
  const Scanner before = *this;
  if (!same_name(line(), last)) before.fail_expected(last);
}

void Scanner::skip_section(std::string_view name) {
  const std::string last = fmt::format("$End{}", name);
  while (!same_name(line(), last)) {
    if (next_ == end_) fail_expected(last);
  }
}

void Scanner::fail_here(std::string_view cause) const {
  if (encoding.binary) fail("byte {}: {}", next_ - begin_, cause);
  fail("line {}: {}", 1 + std::count_if(begin_, next_, [this](const char& c) { return ends_line(&c); }), cause);
}

void Scanner::fail_expected(std::string_view what) const {
  if (next_ == end_) fail_here(fmt::format("the file ends where {:.60} should be", what));
  constexpr std::ptrdiff_t longest_quote = 40;
  std::string found(next_, std::find_if(next_, next_ + std::min(longest_quote, end_ - next_), is_space));
  std::ranges::replace_if(found, [](unsigned char c) { return std::isprint(c) == 0; }, '?');
  fail_here(fmt::format("expected {}, but found '{}'", what, found));
}

}  // namespace weft::gmsh
