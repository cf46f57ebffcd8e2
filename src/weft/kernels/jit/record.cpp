#include <weft/kernels/jit/record.hpp>

#include <weft/base/communicator.hpp>
#include <weft/base/error.hpp>
#include <weft/kernels/jit/disk_cache.hpp>

namespace weft::kernels {

void recall_or_make(const std::string& key, const char* extension, const std::function<void(const std::string&)>& read,
                    const std::function<std::string()>& make) {
  std::optional<CacheEntry> entry;
  // A cache that cannot be used is reported when code has to be compiled, and then by all ranks together.
  const auto if_possible = [](const auto& use_cache) {
    try {
      use_cache();
      return true;
    } catch (const Error&) {
      return false;
    }
  };
  std::optional<std::string> bytes;
  const bool is_usable =
      if_possible([&] { bytes = entry.emplace(std::vector<std::string>{extension}, key, extension).read(); });
  if (bytes) return read(*bytes);
  const std::string made = make();
  if (is_usable && world().rank() == 0) if_possible([&] { entry->write(made); });
}

}  // namespace weft::kernels
