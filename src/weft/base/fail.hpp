#pragma once

#include <weft/base/error.hpp>

#include <fmt/ranges.h>  // fmt::format and fmt::join, in every version of fmt

#include <utility>

namespace weft {

/// Throws an Error that tells the user what they can mend. Not for public headers, which stay free of fmt.
template <class... Values>
[[noreturn]] void fail(fmt::format_string<Values...> format, Values&&... values) {
  throw Error(fmt::format(format, std::forward<Values>(values)...));
}

/// Checks something that only a bug in Weft can make false.
inline void invariant(bool holds, const char* statement) {
  if (!holds) throw std::logic_error(std::string("internal error in Weft: expected that ") + statement);
}

}  // namespace weft
