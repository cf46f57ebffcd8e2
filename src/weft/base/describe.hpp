#pragma once

#include <exception>
#include <new>

namespace weft {

/// An exception's message, in words where the standard library gives only the name of a type.
inline const char* describe(const std::exception& error) {
  return dynamic_cast<const std::bad_alloc*>(&error) != nullptr ? "out of memory" : error.what();
}

}  // namespace weft
