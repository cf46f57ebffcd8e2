// Stands in for the CUDA driver, with two devices in the host's memory. Its functions take their types and their
// versioned names from the real header, and refuse what the real ones would.
#include <cuda.h>
#include <dlfcn.h>
#include <elf.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstring>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "device.hpp"

struct CUctx_st {
  struct Allocation {
    std::size_t bytes;
    void* pages;
    std::size_t mapped_bytes;
  };
  std::map<CUdeviceptr, Allocation, std::greater<>> allocations;
  std::vector<std::function<void()>> stream;
  CUresult fault = CUDA_SUCCESS;  // of a kernel, which every later call reports
};

struct CUfunc_st {
  const stand_in::Entry* entry;
  CUcontext context;
};

struct CUmod_st {
  void* library;
  CUcontext context;
  std::map<std::string, CUfunc_st> functions;
};

namespace stand_in {
namespace {

bool is_initialised = false;
std::array<CUctx_st, 2> contexts;
thread_local CUcontext current = nullptr;

void* pointer_to(CUdeviceptr address) { return reinterpret_cast<void*>(address); }  // NOLINT(performance-no-int-to-ptr)

CUresult check_device(CUdevice device) {
  if (!is_initialised) return CUDA_ERROR_NOT_INITIALIZED;
  return device >= 0 && device < std::ssize(contexts) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

CUresult check_context() { return current != nullptr ? current->fault : CUDA_ERROR_INVALID_CONTEXT; }

CUresult check_range(CUdeviceptr start, std::size_t bytes) {
  if (const CUresult status = check_context()) return status;
  return is_on_device(pointer_to(start), bytes) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult drain() {
  for (const auto& work : std::exchange(current->stream, {})) work();
  return current->fault;
}

bool fits(Index extents, Index most) {
  return extents.x - 1 < most.x && extents.y - 1 < most.y && extents.z - 1 < most.z;
}

}  // namespace

bool has_context() { return current != nullptr; }

bool is_on_device(const void* start, std::size_t bytes) {
  const auto address = reinterpret_cast<CUdeviceptr>(start);
  const auto found = current->allocations.lower_bound(address);
  return found != current->allocations.end() && address - found->first + bytes <= found->second.bytes;
}

void enqueue(std::function<void()> work) { current->stream.push_back(std::move(work)); }

}  // namespace stand_in

using namespace stand_in;

extern "C" {

CUresult cuInit(unsigned flags) {
  is_initialised = flags == 0;
  return is_initialised ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuDriverGetVersion(int* version) {
  *version = 12'000;
  return CUDA_SUCCESS;
}

CUresult cuGetErrorString(CUresult status, const char** text) {
  *text = status == CUDA_ERROR_LAUNCH_FAILED   ? "the threads of a block reached different barriers"
          : status == CUDA_ERROR_OUT_OF_MEMORY ? "out of memory"
                                               : "the stand-in refuses the call";
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int* count) {
  *count = contexts.size();
  return check_device(0);
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  *device = ordinal;
  return check_device(ordinal);
}

CUresult cuDeviceGetName(char* name, int size, CUdevice device) {
  std::snprintf(name, size, "stand-in for tests, not a GPU");
  return check_device(device);
}

// No GPU has the capability 999.0, so none is given the stand-in's code from a cache.
CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  const bool is_major = attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR;
  if (!is_major && attribute != CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR) return CUDA_ERROR_INVALID_VALUE;
  *value = is_major ? 999 : 0;
  return check_device(device);
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  if (const CUresult status = check_device(device)) return status;
  *context = &contexts[device];
  return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext context) {
  current = context;
  return check_device(0);
}

CUresult cuStreamSynchronize(CUstream stream) {
  if (const CUresult status = check_context()) return status;
  return stream == nullptr ? drain() : CUDA_ERROR_INVALID_HANDLE;
}

// It is aligned no better than CUDA promises, holds no numbers, and lies between pages that cannot be touched.
CUresult cuMemAlloc(CUdeviceptr* address, size_t bytes) {
  if (const CUresult status = check_context()) return status;
  if (bytes == 0) return CUDA_ERROR_INVALID_VALUE;
  const std::size_t page = getpagesize(), padded = (bytes + 255) / 256 * 256, open = (bytes + page - 1) / page * page;
  auto* pages = static_cast<char*>(mmap(nullptr, open + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  if (pages == MAP_FAILED || mprotect(pages + page, open, PROT_READ | PROT_WRITE) != 0) return CUDA_ERROR_OUT_OF_MEMORY;
  std::memset(pages + page, -1, open);
  *address = reinterpret_cast<CUdeviceptr>(pages + page + open - padded);
  current->allocations[*address] = {bytes, pages, open + 2 * page};
  return CUDA_SUCCESS;
}

// CUDA does not promise to wait for work that uses it.
CUresult cuMemFree(CUdeviceptr address) {
  if (const CUresult status = check_context()) return status;
  const auto freed = current->allocations.extract(address);
  if (!freed) return CUDA_ERROR_INVALID_VALUE;
  munmap(freed.mapped().pages, freed.mapped().mapped_bytes);
  return CUDA_SUCCESS;
}

CUresult cuMemcpyHtoD(CUdeviceptr to, const void* from, size_t bytes) {
  if (const CUresult status = check_range(to, bytes)) return status;
  enqueue([to, staged = std::string(static_cast<const char*>(from), bytes)] {
    staged.copy(static_cast<char*>(pointer_to(to)), staged.size());
  });
  return CUDA_SUCCESS;
}

CUresult cuMemcpyDtoH(void* to, CUdeviceptr from, size_t bytes) {
  if (const CUresult status = check_range(from, bytes)) return status;
  enqueue([=] { std::memcpy(to, pointer_to(from), bytes); });
  return drain();
}

CUresult cuMemcpyDtoD(CUdeviceptr to, CUdeviceptr from, size_t bytes) {
  for (const CUdeviceptr start : {to, from}) {
    if (const CUresult status = check_range(start, bytes)) return status;
  }
  if (to < from + bytes && from < to + bytes) return CUDA_ERROR_INVALID_VALUE;
  enqueue([=] { std::memcpy(pointer_to(to), pointer_to(from), bytes); });
  return CUDA_SUCCESS;
}

CUresult cuMemsetD8(CUdeviceptr start, unsigned char value, size_t bytes) {
  if (const CUresult status = check_range(start, bytes)) return status;
  enqueue([=] { std::memset(pointer_to(start), value, bytes); });
  return CUDA_SUCCESS;
}

// The file stays open, so that no later one gets its name.
CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  if (const CUresult status = check_context()) return status;
  if (std::memcmp(image, ELFMAG, SELFMAG) != 0) return CUDA_ERROR_INVALID_IMAGE;
  const auto& header = *static_cast<const Elf64_Ehdr*>(image);
  const ssize_t bytes = header.e_shoff + header.e_shnum * header.e_shentsize;
  const int file = memfd_create("kernel", MFD_CLOEXEC);
  if (write(file, image, bytes) != bytes) return CUDA_ERROR_OUT_OF_MEMORY;
  void* library = dlopen(("/proc/self/fd/" + std::to_string(file)).c_str(), RTLD_NOW);
  if (library == nullptr) return CUDA_ERROR_NO_BINARY_FOR_GPU;
  *module = new CUmod_st{library, current};
  return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  const void* entry = dlsym(module->library, (std::string(name) + "_entry").c_str());
  if (entry == nullptr) return CUDA_ERROR_NOT_FOUND;
  *function = &(module->functions[name] = {static_cast<const Entry*>(entry), module->context});
  return check_context();
}

CUresult cuLaunchKernel(CUfunction function, unsigned blocks_x, unsigned blocks_y, unsigned blocks_z,
                        unsigned threads_x, unsigned threads_y, unsigned threads_z, unsigned shared_bytes,
                        CUstream stream, void** arguments, void** extra) {
  if (const CUresult status = check_context()) return status;
  if (function->context != current || stream != nullptr) return CUDA_ERROR_INVALID_HANDLE;
  const Entry* kernel = function->entry;
  const Index blocks{blocks_x, blocks_y, blocks_z}, threads{threads_x, threads_y, threads_z};
  if (!fits(blocks, {2'147'483'647, 65'535, 65'535}) || !fits(threads, {1024, 1024, 64}) ||
      threads_x * threads_y * threads_z > std::min(kernel->most_threads, most_block_threads) || shared_bytes > 0 ||
      extra != nullptr)
    return CUDA_ERROR_INVALID_VALUE;

  std::vector<CUdeviceptr> values(kernel->parameter_count);  // no parameter is wider
  std::size_t end = 0;
  for (std::size_t k = 0; k < values.size(); ++k) {
    const auto [bytes, is_pointer] = kernel->parameters[k];
    std::memcpy(&values[k], arguments[k], bytes);
    if (is_pointer && !is_on_device(pointer_to(values[k]), 1)) return CUDA_ERROR_ILLEGAL_ADDRESS;
    end = (end + 2 * bytes - 1) / bytes * bytes;
  }
  if (end > 4096) return CUDA_ERROR_INVALID_VALUE;
  enqueue([=]() mutable {
    std::vector<void*> places(values.size());
    for (std::size_t k = 0; k < values.size(); ++k) places[k] = &values[k];
    if (!run_grid(*kernel, blocks, threads, places.data())) current->fault = CUDA_ERROR_LAUNCH_FAILED;
  });
  return CUDA_SUCCESS;
}

}  // extern "C"
