#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>
#include <unordered_map>

namespace weft {

/// Appends the bytes of some numbers or addresses to a key.
template <class... Numbers>
void append_bytes(std::string& key, const Numbers&... numbers) {
  static_assert((std::is_scalar_v<Numbers> && ...));
  char bytes[sizeof...(Numbers) * sizeof(std::max_align_t)];
  char* next = bytes;
  ((next = std::copy(reinterpret_cast<const char*>(&numbers), reinterpret_cast<const char*>(&numbers + 1), next)), ...);
  key.append(bytes, next - bytes);
}

template <class... Numbers>
std::string key_of(const Numbers&... numbers) {
  std::string key;
  append_bytes(key, numbers...);
  return key;
}

/// Keeps the values that were used last. Ranks that ask for the same things agree on what has to be made.
template <class Value>
class RecentCache {
 public:
  explicit RecentCache(std::size_t capacity) : capacity_(capacity) {}

  /// The value under `key`, from `make()` if there is none. It lasts until `capacity` others have been asked for.
  template <class Make>
  Value& get(const std::string& key, const Make& make) {
    auto entry = entries_.find(key);
    if (entry == entries_.end()) {
      Entry made{make(), 0};
      if (entries_.size() == capacity_) {
        entries_.erase(std::ranges::min_element(entries_, {}, [](const auto& known) { return known.second.last_use; }));
      }
      entry = entries_.emplace(key, std::move(made)).first;
    }
    entry->second.last_use = ++uses_;
    return entry->second.value;
  }

 private:
  struct Entry {
    Value value;
    std::uint64_t last_use;
  };
  std::size_t capacity_;
  std::uint64_t uses_ = 0;
  std::unordered_map<std::string, Entry> entries_;
};

}  // namespace weft
