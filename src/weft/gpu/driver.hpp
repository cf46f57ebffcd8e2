#pragma once

#include <weft/kernels/emit/device/dialect.hpp>

#include <array>
#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace weft::gpu {

/// How many blocks a launch has along x, y and z, and how many threads each of them.
struct Shape {
  std::array<int, 3> blocks{1, 1, 1}, threads{1, 1, 1};
};

/// All that Weft asks of CUDA or OpenCL on one device. Work runs in the order of the calls, and may still be under way
/// when they return; but host memory is no longer in use by then. Failures throw.
class Driver {
 public:
  using Handle = void*;
  struct Place {
    Handle memory;
    std::size_t offset;
  };
  /// A kernel's parameter, as it lies on the host.
  using Value = std::span<const std::byte>;

  virtual ~Driver() = default;

  virtual Handle allocate(std::size_t bytes) = 0;
  virtual void release(Handle memory) noexcept = 0;
  virtual void upload(Place to, std::span<const std::byte> from) = 0;
  virtual void download(std::span<std::byte> to, Place from) = 0;
  virtual void copy(Place to, Place from, std::size_t bytes) = 0;
  virtual void clear(Place start, std::size_t bytes) = 0;

  /// Programs and their functions last as long as the process.
  virtual Handle compile(const std::string& source) = 0;
  virtual Handle function(Handle program, const std::string& name) = 0;
  virtual void launch(Handle function, const Shape& shape, std::span<const Value> arguments) = 0;
  virtual void finish() = 0;

  kernels::Dialect dialect{};
  kernels::DeviceLimits limits;
};

/// A device that could be used.
struct Offer {
  std::string name;
  bool is_gpu;
  std::function<std::unique_ptr<Driver>()> open;
};

/// These throw with the reason if there are none. GPUs come first.
std::vector<Offer> cuda_devices();
std::vector<Offer> opencl_devices();

}  // namespace weft::gpu
