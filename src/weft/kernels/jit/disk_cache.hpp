#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace weft::kernels {

/// The place of one compiled library, or optimised kernel, in the user's cache: WEFT_CACHE_DIR, $XDG_CACHE_HOME/weft or
/// ~/.cache/weft. There are no locks. Entries appear by atomic renaming, and one that is damaged counts as missing.
class CacheEntry {
 public:
  CacheEntry(const std::vector<std::string>& command, const std::string& source, const char* extension = ".so");

  /// A digest of the generator, the compiler, its flags (which fix the instruction set) and the source.
  const std::string& key() const { return key_; }
  const std::filesystem::path& path() const { return path_; }

  std::optional<std::string> read() const;
  void write(const std::string& library) const;

 private:
  std::string key_;
  std::filesystem::path path_;
};

}  // namespace weft::kernels
