#include <weft/gpu/driver.hpp>

#include <weft/base/fail.hpp>
#include <weft/gpu/nvrtc.hpp>
#include <weft/gpu/shared_object.hpp>

#include <cstdint>

namespace weft::gpu {
namespace {

// The part of the driver API that Weft calls, declared here so that it builds without CUDA. A null stream is the
// default one.
struct CudaApi {
  using Address = unsigned long long;
  using Handle = void*;
  enum Attribute { major_capability = 75, minor_capability = 76 };

  SharedObject library{{"libcuda.so.1"}};
  int (*init)(unsigned flags) = library["cuInit"];
  int (*version)(int* version) = library["cuDriverGetVersion"];
  int (*describe)(int status, const char** text) = library["cuGetErrorString"];
  int (*device_count)(int* count) = library["cuDeviceGetCount"];
  int (*device)(int* device, int ordinal) = library["cuDeviceGet"];
  int (*device_name)(char* name, int size, int device) = library["cuDeviceGetName"];
  int (*attribute)(int* value, Attribute, int device) = library["cuDeviceGetAttribute"];
  int (*retain_context)(Handle* context, int device) = library["cuDevicePrimaryCtxRetain"];
  int (*set_context)(Handle context) = library["cuCtxSetCurrent"];
  int (*synchronise)(Handle stream) = library["cuStreamSynchronize"];
  int (*allocate)(Address* memory, std::size_t bytes) = library["cuMemAlloc_v2"];
  int (*release)(Address memory) = library["cuMemFree_v2"];
  int (*upload)(Address to, const void* from, std::size_t bytes) = library["cuMemcpyHtoD_v2"];
  int (*download)(void* to, Address from, std::size_t bytes) = library["cuMemcpyDtoH_v2"];
  int (*copy)(Address to, Address from, std::size_t bytes) = library["cuMemcpyDtoD_v2"];
  int (*fill)(Address start, unsigned char value, std::size_t bytes) = library["cuMemsetD8_v2"];
  int (*load)(Handle* module, const void* image) = library["cuModuleLoadData"];
  int (*function)(Handle* function, Handle module, const char* name) = library["cuModuleGetFunction"];
  int (*launch)(Handle function, unsigned blocks_x, unsigned blocks_y, unsigned blocks_z, unsigned threads_x,
                unsigned threads_y, unsigned threads_z, unsigned shared_bytes, Handle stream, void** arguments,
                void** extra) = library["cuLaunchKernel"];

  void check(int status, std::string_view activity) const {
    if (status == 0) return;
    const char* text = nullptr;
    fail("CUDA could not {}: {} (error {})", activity, describe(status, &text) == 0 ? text : "unknown error", status);
  }
};

const CudaApi& cuda() {
  static const CudaApi api;
  return api;
}

class CudaDriver final : public Driver {
 public:
  explicit CudaDriver(int device) {
    dialect = kernels::Dialect::cuda;
    int major = 0, minor = 0;
    cuda().check(cuda().attribute(&major, CudaApi::major_capability, device), "ask for a compute capability");
    cuda().check(cuda().attribute(&minor, CudaApi::minor_capability, device), "ask for a compute capability");
    if (major < 6) fail("its compute capability is {}.{}, and Weft needs 6.0 or more", major, minor);
    capability_ = 10 * major + minor;
    cuda().check(cuda().version(&version_), "tell its version");
    cuda().check(cuda().retain_context(&context_, device), "open the device");
  }

  Handle allocate(std::size_t bytes) override {
    CudaApi::Address memory = 0;
    call(fmt::format("allocate {} bytes", bytes), cuda().allocate, &memory, bytes);
    return reinterpret_cast<Handle>(memory);  // NOLINT(performance-no-int-to-ptr)
  }
  void release(Handle memory) noexcept override {
    if (cuda().set_context(context_) == 0 && cuda().synchronise(nullptr) == 0) cuda().release(address({memory, 0}));
  }
  void upload(Place to, std::span<const std::byte> from) override {
    call("copy to the device", cuda().upload, address(to), from.data(), from.size());
  }
  void download(std::span<std::byte> to, Place from) override {
    call("copy from the device", cuda().download, to.data(), address(from), to.size());
  }
  void copy(Place to, Place from, std::size_t bytes) override {
    call("copy on the device", cuda().copy, address(to), address(from), bytes);
  }
  void clear(Place start, std::size_t bytes) override { call("clear memory", cuda().fill, address(start), 0, bytes); }

  Handle compile(const std::string& source) override {
    Handle module = nullptr;
    call("load a kernel", cuda().load, &module, cached_cubin(source, capability_, version_ / 1000).machine_code.data());
    return module;
  }
  Handle function(Handle program, const std::string& name) override {
    Handle found = nullptr;
    call("find a kernel", cuda().function, &found, program, name.c_str());
    return found;
  }
  void launch(Handle function, const Shape& shape, std::span<const Value> arguments) override {
    std::vector<void*> places;
    places.reserve(arguments.size());
    for (const Value& value : arguments) places.push_back(const_cast<std::byte*>(value.data()));
    const auto& [blocks, threads] = shape;
    call("launch a kernel", cuda().launch, function, blocks[0], blocks[1], blocks[2], threads[0], threads[1],
         threads[2], 0, nullptr, places.data(), nullptr);
  }
  void finish() override { call("finish its work", cuda().synchronise, nullptr); }

 private:
  static CudaApi::Address address(Place place) { return reinterpret_cast<std::uintptr_t>(place.memory) + place.offset; }

  // The program's own CUDA code may have chosen another device in between.
  template <class Function, class... Arguments>
  void call(std::string_view activity, Function* function, Arguments... arguments) const {
    cuda().check(cuda().set_context(context_), activity);
    cuda().check(function(arguments...), activity);
  }

  Handle context_ = nullptr;
  int capability_ = 0, version_ = 0;
};

}  // namespace

std::vector<Offer> cuda_devices() {
  cuda().check(cuda().init(0), "start");
  int count = 0;
  cuda().check(cuda().device_count(&count), "count its devices");
  if (count == 0) fail("CUDA has no device");
  std::vector<Offer> offers;
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    int device = 0;
    char name[256] = "";
    cuda().check(cuda().device(&device, ordinal), "find a device");
    cuda().check(cuda().device_name(name, sizeof name, device), "name a device");
    offers.push_back({name, true, [device] { return std::make_unique<CudaDriver>(device); }});
  }
  return offers;
}

}  // namespace weft::gpu
