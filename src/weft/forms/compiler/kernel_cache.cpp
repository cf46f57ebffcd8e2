#include <weft/forms/compiler/kernel_cache.hpp>

#include <algorithm>
#include <unordered_map>

namespace weft {
namespace {

// Keeps memory flat in a program that puts a new number into its forms at every step.
constexpr std::size_t capacity = 256;

struct Entry {
  op2::Kernel kernel;
  std::uint64_t last_use;
};

}  // namespace

op2::Kernel cached_kernel(const std::string& key, const std::function<op2::Kernel()>& make) {
  static std::unordered_map<std::string, Entry> entries;
  static std::uint64_t uses = 0;
  auto entry = entries.find(key);
  if (entry == entries.end()) {
    if (entries.size() == capacity) {
      entries.erase(std::ranges::min_element(entries, {}, [](const auto& known) { return known.second.last_use; }));
    }
    entry = entries.emplace(key, Entry{make(), 0}).first;
  }
  entry->second.last_use = ++uses;
  return entry->second.kernel;
}

}  // namespace weft
