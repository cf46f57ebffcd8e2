#pragma once

#include <string_view>

namespace weft {

/// Prints a warning to the standard error stream of rank 0.
void warn(std::string_view message);

}  // namespace weft
