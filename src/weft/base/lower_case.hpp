#pragma once

#include <string>

namespace weft {

/// Of ASCII letters only, and so the same in any locale.
inline std::string lower_case(std::string text) {
  for (char& c : text) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return text;
}

}  // namespace weft
