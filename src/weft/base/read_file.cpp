#include <weft/base/read_file.hpp>

#include <weft/base/buffer.hpp>
#include <weft/base/fail.hpp>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>

namespace weft {

std::string read_file(const std::filesystem::path& path) {
  std::error_code error;
  const auto size = std::filesystem::file_size(path, error);
  if (error) fail("cannot read '{}': {}", path.string(), error.message());
  std::string contents;
  contents.reserve(size);
  prefer_huge_pages(contents.data(), size);
  // A string zeroes what it grows by, which is nearly free for a piece that stays in the cache.
  constexpr std::size_t piece = std::size_t{1} << 18;
  std::ifstream in(path, std::ios::binary);
  for (std::size_t start = 0; in && start < size; start += piece) {
    contents.resize(std::min<std::size_t>(start + piece, size));
    in.read(&contents[start], static_cast<std::streamsize>(contents.size() - start));
  }
  if (!in) fail("cannot read '{}': {}", path.string(), std::strerror(errno));
  return contents;
}

}  // namespace weft
