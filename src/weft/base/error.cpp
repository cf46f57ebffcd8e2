#include <weft/base/error.hpp>

namespace weft {
namespace {
thread_local std::string latest_message;
}

Error::Error(const std::string& message) : std::runtime_error(message) { latest_message = message; }

const std::string& latest_error_message() { return latest_message; }

}  // namespace weft
