#include <weft/gpu/driver.hpp>

#include <weft/base/fail.hpp>
#include <weft/gpu/shared_object.hpp>

#include <algorithm>
#include <cstdint>

namespace weft::gpu {
namespace {

constexpr std::size_t max_opencl_message = 4000;
constexpr int max_build_attempts = 3;
// OpenCL lets the host run ahead without limit, and holds memory for each command that waits.
constexpr int commands_between_waits = 1024;

// The part of OpenCL 1.2 that Weft calls, declared here so that it builds without OpenCL.
struct OpenClApi {
  using Handle = void*;
  using Bits = std::uint64_t;
  using Size = std::size_t;
  enum Query : unsigned {
    type = 0x1000,
    max_threads = 0x1004,
    float_features = 0x101B,
    shared_bytes = 0x1023,
    name = 0x102B,
    double_features = 0x1032,
    build_log = 0x1183,
  };
  static constexpr Bits gpu_type = 4, any_type = 0xFFFFFFFF, read_and_write = 1, exact_division = 128;

  SharedObject library{{"libOpenCL.so.1"}};
  int (*platforms)(unsigned room, Handle* platforms, unsigned* count) = library["clGetPlatformIDs"];
  int (*devices)(Handle platform, Bits type, unsigned room, Handle* devices,
                 unsigned* count) = library["clGetDeviceIDs"];
  int (*device_info)(Handle device, Query, Size room, void* value, Size* size) = library["clGetDeviceInfo"];
  Handle (*new_context)(const void* properties, unsigned count, const Handle* devices, void* notify, void* data,
                        int* status) = library["clCreateContext"];
  Handle (*new_queue)(Handle context, Handle device, Bits properties, int* status) = library["clCreateCommandQueue"];
  Handle (*allocate)(Handle context, Bits flags, Size bytes, void* host, int* status) = library["clCreateBuffer"];
  int (*release)(Handle memory) = library["clReleaseMemObject"];
  int (*upload)(Handle queue, Handle to, unsigned waits, Size offset, Size bytes, const void* from, unsigned,
                const void*, void*) = library["clEnqueueWriteBuffer"];
  int (*download)(Handle queue, Handle from, unsigned waits, Size offset, Size bytes, void* to, unsigned, const void*,
                  void*) = library["clEnqueueReadBuffer"];
  int (*copy)(Handle queue, Handle from, Handle to, Size from_offset, Size to_offset, Size bytes, unsigned, const void*,
              void*) = library["clEnqueueCopyBuffer"];
  int (*fill)(Handle queue, Handle to, const void* pattern, Size pattern_bytes, Size offset, Size bytes, unsigned,
              const void*, void*) = library["clEnqueueFillBuffer"];
  Handle (*new_program)(Handle context, unsigned count, const char** texts, const Size* sizes,
                        int* status) = library["clCreateProgramWithSource"];
  int (*build)(Handle program, unsigned count, const Handle* devices, const char* options, void* notify,
               void* data) = library["clBuildProgram"];
  int (*build_info)(Handle program, Handle device, Query, Size room, void* value,
                    Size* size) = library["clGetProgramBuildInfo"];
  Handle (*new_kernel)(Handle program, const char* name, int* status) = library["clCreateKernel"];
  int (*set_argument)(Handle kernel, unsigned position, Size bytes, const void* value) = library["clSetKernelArg"];
  int (*launch)(Handle queue, Handle kernel, unsigned axes, const Size* offset, const Size* all_threads,
                const Size* block_threads, unsigned, const void*, void*) = library["clEnqueueNDRangeKernel"];
  int (*finish)(Handle queue) = library["clFinish"];

  static void check(int status, std::string_view activity) {
    const bool lacks_memory = status == -4 || status == -6 || status == -61;
    if (status != 0) fail("OpenCL could not {}: {}error {}", activity, lacks_memory ? "out of memory, " : "", status);
  }

  template <class Function, class... Arguments>
  static Handle made(std::string_view activity, Function* make, Arguments... arguments) {
    int status = 0;
    Handle handle = make(arguments..., &status);
    check(status, activity);
    return handle;
  }

  template <class T>
  T property(Handle device, Query query) const {
    T value{};
    check(device_info(device, query, sizeof value, &value, nullptr), "describe a device");
    return value;
  }
};

const OpenClApi& opencl() {
  static const OpenClApi api;
  return api;
}

class OpenClDriver final : public Driver {
 public:
  explicit OpenClDriver(Handle device) : device_(device) {
    dialect = kernels::Dialect::opencl;
    using Bits = OpenClApi::Bits;
    if (cl_.property<Bits>(device, OpenClApi::double_features) == 0) fail("it has no double precision");
    limits.threads = std::min<std::size_t>(limits.threads, cl_.property<std::size_t>(device, OpenClApi::max_threads));
    limits.shared_bytes = std::min<Bits>(limits.shared_bytes, cl_.property<Bits>(device, OpenClApi::shared_bytes));
    if ((cl_.property<Bits>(device, OpenClApi::float_features) & OpenClApi::exact_division) != 0)
      options_ += " -cl-fp32-correctly-rounded-divide-sqrt";
    context_ = OpenClApi::made("open the device", cl_.new_context, nullptr, 1, &device, nullptr, nullptr);
    queue_ = OpenClApi::made("open the device", cl_.new_queue, context_, device, 0);
  }

  Handle allocate(std::size_t bytes) override {
    return OpenClApi::made(fmt::format("allocate {} bytes", bytes), cl_.allocate, context_, OpenClApi::read_and_write,
                           bytes, nullptr);
  }
  // Memory is free only after the commands that use it, and meanwhile a time loop would allocate ever more.
  void release(Handle memory) noexcept override {
    cl_.finish(queue_);
    cl_.release(memory);
  }
  void upload(Place to, std::span<const std::byte> from) override {
    enqueue("copy to the device", cl_.upload, to.memory, 1, to.offset, from.size(), from.data());
  }
  void download(std::span<std::byte> to, Place from) override {
    enqueue("copy from the device", cl_.download, from.memory, 1, from.offset, to.size(), to.data());
  }
  void copy(Place to, Place from, std::size_t bytes) override {
    enqueue("copy on the device", cl_.copy, from.memory, to.memory, from.offset, to.offset, bytes);
  }
  void clear(Place start, std::size_t bytes) override {
    constexpr std::array<std::byte, 16> zeros{};
    const std::size_t sizes = start.offset | bytes | zeros.size(), widest_pattern = sizes & -sizes;
    enqueue("clear memory", cl_.fill, start.memory, zeros.data(), widest_pattern, start.offset, bytes);
  }

  // Implementations keep what they have compiled on disk by themselves.
  Handle compile(const std::string& source) override {
    const char* text = source.c_str();
    Handle program = nullptr;
    int status = 0;
    // PoCL fails a build if another process puts the same program into its cache at that moment.
    for (int attempt = 0; attempt < max_build_attempts; ++attempt) {
      program = OpenClApi::made("read a kernel", cl_.new_program, context_, 1, &text, nullptr);
      status = cl_.build(program, 1, &device_, options_.c_str(), nullptr, nullptr);
      if (status == 0) return program;
    }
    std::size_t size = 0;
    cl_.build_info(program, device_, OpenClApi::build_log, 0, nullptr, &size);
    std::string log(size, '\0');
    cl_.build_info(program, device_, OpenClApi::build_log, size, log.data(), nullptr);
    fail("OpenCL failed on a generated kernel with error {}:\n{}", status, log.substr(0, max_opencl_message));
  }
  Handle function(Handle program, const std::string& name) override {
    return OpenClApi::made("find a kernel", cl_.new_kernel, program, name.c_str());
  }
  void launch(Handle function, const Shape& shape, std::span<const Value> arguments) override {
    for (unsigned k = 0; k < arguments.size(); ++k)
      OpenClApi::check(cl_.set_argument(function, k, arguments[k].size(), arguments[k].data()), "pass an argument");
    std::array<std::size_t, 3> all{}, block{};
    for (int axis = 0; axis < 3; ++axis) {
      block[axis] = shape.threads[axis];
      all[axis] = block[axis] * shape.blocks[axis];
    }
    enqueue("launch a kernel", cl_.launch, function, 3, nullptr, all.data(), block.data());
  }
  void finish() override { OpenClApi::check(cl_.finish(queue_), "finish its work"); }

 private:
  // The queue keeps the order, so there are no events.
  template <class Function, class... Arguments>
  void enqueue(std::string_view activity, Function* command, Arguments... arguments) {
    OpenClApi::check(command(queue_, arguments..., 0, nullptr, nullptr), activity);
    if (++commands_ % commands_between_waits == 0) finish();
  }

  const OpenClApi& cl_ = opencl();
  Handle device_, context_ = nullptr, queue_ = nullptr;
  std::int64_t commands_ = 0;
  std::string options_ = "-cl-std=CL1.2 -w";
};

// Having none is reported as an error, which here leaves the list empty.
template <class List>
std::vector<void*> handles_from(const List& list) {
  unsigned count = 0;
  if (list(0, nullptr, &count) != 0 || count == 0) return {};
  std::vector<void*> handles(count);
  OpenClApi::check(list(count, handles.data(), nullptr), "list its devices");
  return handles;
}

}  // namespace

std::vector<Offer> opencl_devices() {
  std::vector<Offer> offers;
  for (void* platform : handles_from(opencl().platforms)) {
    const auto list = [&](auto... rest) { return opencl().devices(platform, OpenClApi::any_type, rest...); };
    for (void* device : handles_from(list)) {
      offers.push_back({opencl().property<std::array<char, 1024>>(device, OpenClApi::name).data(),
                        (opencl().property<OpenClApi::Bits>(device, OpenClApi::type) & OpenClApi::gpu_type) != 0,
                        [device] { return std::make_unique<OpenClDriver>(device); }});
    }
  }
  if (offers.empty()) fail("OpenCL has no device; install your GPU's driver for it");
  std::ranges::stable_partition(offers, &Offer::is_gpu);
  return offers;
}

}  // namespace weft::gpu
