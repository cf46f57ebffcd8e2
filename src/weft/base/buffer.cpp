#include <weft/base/buffer.hpp>

#include <weft/base/fail.hpp>

#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <new>

namespace weft {
namespace {
constexpr std::size_t huge_page_bytes = std::size_t{2} << 20;
constexpr std::align_val_t alignment{64};
}  // namespace

Buffer::Buffer(std::size_t bytes) : bytes_(bytes), memory_(nullptr, Release{bytes}) {
  if (bytes < huge_page_bytes) {
    memory_.reset(std::memset(::operator new(bytes, alignment), 0, bytes));
    return;
  }
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) fail("out of memory: {} MB more are needed", bytes >> 20);
  memory_.reset(memory);
  prefer_huge_pages(memory, bytes);
}

void Buffer::Release::operator()(void* memory) const {
  if (bytes < huge_page_bytes) {
    ::operator delete(memory, alignment);
  } else {
    munmap(memory, bytes);
  }
}

void prefer_huge_pages(void* memory, std::size_t bytes) {
  if (bytes >= huge_page_bytes && std::align(sysconf(_SC_PAGESIZE), 1, memory, bytes) != nullptr) {
    madvise(memory, bytes, MADV_HUGEPAGE);
  }
}

}  // namespace weft
