#pragma once

#include <cstddef>
#include <memory>
#include <vector>

namespace weft {

/// Zeroed memory, aligned for any vector instruction. Large buffers lie on huge pages, which makes them several times
/// cheaper to touch first and spares indirect loops most TLB misses.
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(std::size_t bytes);

  std::size_t bytes() const { return bytes_; }
  template <class T = std::byte>
  T* data() const {
    return static_cast<T*>(memory_.get());
  }

 private:
  struct Release {
    std::size_t bytes;
    void operator()(void* memory) const;
  };
  std::size_t bytes_ = 0;
  std::unique_ptr<void, Release> memory_;
};

/// Asks for huge pages under memory from elsewhere that has not been touched yet.
void prefer_huge_pages(void* memory, std::size_t bytes);

/// A vector on huge pages, where page faults would otherwise cost more than the work.
template <class T>
std::vector<T> large_vector(std::size_t size, const T& value = {}) {
  std::vector<T> values;
  values.reserve(size);
  prefer_huge_pages(static_cast<void*>(values.data()), size * sizeof(T));
  values.resize(size, value);
  return values;
}

}  // namespace weft
