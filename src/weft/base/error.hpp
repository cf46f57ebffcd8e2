#pragma once

#include <stdexcept>
#include <string>

namespace weft {

/// A fault in the input or in the use of Weft. A collective call throws it on every rank.
class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& message);
};

/// The message of the latest Error on this thread, for code that runs while it unwinds the stack.
const std::string& latest_error_message();

}  // namespace weft
