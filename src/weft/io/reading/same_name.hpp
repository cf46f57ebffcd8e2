#pragma once

#include <algorithm>
#include <cctype>
#include <string_view>

namespace weft {

/// Compares without regard to letter case.
inline bool same_name(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, [](unsigned char x, unsigned char y) { return std::tolower(x) == std::tolower(y); });
}

}  // namespace weft
