#include <weft/base/files.hpp>

#include <weft/base/fail.hpp>

#include <cerrno>
#include <cstring>
#include <fstream>
#include <random>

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

void replace_file(const std::filesystem::path& path, std::string_view contents) {
  std::random_device random;
  const std::filesystem::path draft = fmt::format("{}.{:08x}{:08x}.part", path.string(), random(), random());
  std::ofstream file(draft, std::ios::binary);
  file.write(contents.data(), std::ssize(contents));
  file.close();
  std::error_code error(file ? 0 : errno, std::generic_category());
  if (file) std::filesystem::rename(draft, path, error);
  if (file && !error) return;
  std::error_code ignored;
  std::filesystem::remove(draft, ignored);
  fail("cannot write '{}': {}", path.string(), error.message());
}

}  // namespace weft
