#include <weft/kernels/jit/disk_cache.hpp>

#include <weft/base/draft.hpp>
#include <weft/base/fail.hpp>
#include <weft/base/read_file.hpp>
#include <weft/kernels/jit/compiler.hpp>

#include <xxhash.h>

#include <cstdlib>
#include <ostream>
#include <random>

namespace weft::kernels {
namespace {

namespace fs = std::filesystem;

std::string digest(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::string seal(const std::string& key, std::string_view contents) { return digest(key + digest(contents)); }

fs::path cache_directory() {
  using Choice = std::pair<const char*, const char*>;
  for (const auto& [variable, below] :
       {Choice{"WEFT_CACHE_DIR", ""}, Choice{"XDG_CACHE_HOME", "weft"}, Choice{"HOME", ".cache/weft"}}) {
    if (const char* root = std::getenv(variable); root != nullptr && *root != '\0') return fs::absolute(root) / below;
  }
  fail("there is no place to keep compiled kernels: set WEFT_CACHE_DIR or HOME");
}

}  // namespace

CacheEntry::CacheEntry(const std::vector<std::string>& command, const std::string& source, const char* extension) {
  std::string identity = generator_digest();
  for (const std::string& word : command) identity += '\0' + word;
  key_ = digest(identity + '\0' + source);
  path_ = cache_directory() / (key_ + extension);
}

// An entry ends with a digest of the rest, which the loader ignores. It would crash on a truncated library.
std::optional<std::string> CacheEntry::read() const {
  if (std::error_code ignored; !fs::is_regular_file(path_, ignored)) return std::nullopt;
  std::string bytes = read_file(path_);
  const std::size_t size = bytes.size() - std::min(bytes.size(), key_.size());
  if (bytes.substr(size) != seal(key_, std::string_view(bytes).substr(0, size))) return std::nullopt;
  bytes.resize(size);
  return bytes;
}

void CacheEntry::write(const std::string& library) const {
  try {
    // Whoever can write here can run code as this user.
    if (fs::create_directories(path_.parent_path())) fs::permissions(path_.parent_path(), fs::perms::owner_all);
    std::random_device random;
    const std::string own_suffix = fmt::format("{:08x}{:08x}", random(), random());
    Draft(path_, [&](std::ostream& file) { file << library << seal(key_, library); }, own_suffix).publish_unforced();
  } catch (const std::runtime_error& error) {
    fail("cannot keep a compiled kernel; set WEFT_CACHE_DIR to a writable directory ({})", error.what());
  }
}

}  // namespace weft::kernels
