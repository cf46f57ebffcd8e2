#pragma once

#include <exception>
#include <functional>

namespace weft {

/// Runs `afterwards` even if `work` throws. Unlike a destructor, it may throw too.
inline void run_then(const std::function<void()>& work, const std::function<void()>& afterwards) {
  std::exception_ptr failure;
  try {
    work();
  } catch (...) {
    failure = std::current_exception();
  }
  afterwards();
  if (failure) std::rethrow_exception(failure);
}

}  // namespace weft
