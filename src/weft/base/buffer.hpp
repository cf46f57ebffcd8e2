#pragma once

#include <cstddef>
#include <memory>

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

}  // namespace weft
