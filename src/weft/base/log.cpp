#include <weft/base/log.hpp>

#include <weft/base/communicator.hpp>

#include <fmt/format.h>

namespace weft {

void warn(std::string_view message) {
  if (world().rank() == 0) fmt::print(stderr, "weft: warning: {}\n", message);
}

}  // namespace weft
