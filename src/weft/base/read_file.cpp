#include <weft/base/read_file.hpp>

#include <weft/base/fail.hpp>

#include <cerrno>
#include <cstring>
#include <fstream>

namespace weft {

std::string read_file(const std::filesystem::path& path) {
  std::error_code error;
  const auto size = std::filesystem::file_size(path, error);
  if (error) fail("cannot read '{}': {}", path.string(), error.message());
  std::string contents(size, '\0');
  if (!std::ifstream(path, std::ios::binary).read(contents.data(), std::ssize(contents))) {
    fail("cannot read '{}': {}", path.string(), std::strerror(errno));
  }
  return contents;
}

}  // namespace weft
