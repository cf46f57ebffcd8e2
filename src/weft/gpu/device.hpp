#pragma once

#include <weft/gpu/driver.hpp>

#include <cstdint>
#include <map>
#include <type_traits>
#include <variant>

namespace weft::gpu {

class Device;

/// Bytes on a device, which hold anything at first. They start on a multiple of 128.
class Memory {
 public:
  Memory(Device& device, std::size_t bytes);

  /// A copy of some values.
  template <class T>
  Memory(Device& device, const std::vector<T>& values) : Memory(device, values.size() * sizeof(T)) {
    upload(std::as_bytes(std::span(values)));
  }

  Device& device() const { return *handle_.get_deleter().device; }
  std::size_t bytes() const { return handle_.get_deleter().bytes; }

  /// For CUDA this is the address, which a GPU-aware MPI takes.
  Driver::Handle handle() const { return handle_.get(); }

  void upload(std::span<const std::byte> from, std::size_t offset = 0) const;
  /// Waits for all earlier work.
  void download(std::span<std::byte> to, std::size_t offset = 0) const;
  void copy(const Memory& from, std::size_t bytes, std::size_t offset = 0, std::size_t from_offset = 0) const;
  void clear(std::size_t bytes, std::size_t offset = 0) const;

 private:
  struct Release {
    Device* device;
    std::size_t bytes;
    void operator()(void* handle) const;
  };
  Driver::Place place(std::size_t offset, std::size_t bytes) const;

  std::unique_ptr<void, Release> handle_;
};

/// For a parameter that is a GLOBAL pointer, an int, an int64, a float or a double.
using Argument = std::variant<const Memory*, std::int32_t, std::int64_t, float, double>;

/// A compiled entry point.
class Function {
 public:
  /// Returns before it has run. A shape without blocks does nothing.
  void launch(const Shape& shape, const std::vector<Argument>& arguments) const;

 private:
  friend class Device;
  Function(Device& device, Driver::Handle handle) : device_(&device), handle_(handle) {}

  Device* device_;
  Driver::Handle handle_;
};

/// What a device has been asked to do so far.
struct Traffic {
  std::int64_t uploaded_bytes = 0, downloaded_bytes = 0, launches = 0;
};

/// A device that is open, and stays so until the process ends. One thread at a time may use it. Nothing here is
/// collective.
class Device {
 public:
  Device(std::string name, std::unique_ptr<Driver> driver) : name_(std::move(name)), driver_(std::move(driver)) {}

  /// Such as "cuda:0 (NVIDIA H100)".
  const std::string& name() const { return name_; }
  kernels::Dialect dialect() const { return driver_->dialect; }
  const kernels::DeviceLimits& limits() const { return driver_->limits; }
  const Traffic& traffic() const { return traffic_; }

  /// An entry point of a text in the words of dialect.hpp. Each text is compiled once. If WEFT_DEVICE_SOURCES names a
  /// folder, it is written there for both dialects.
  Function function(const std::string& text, const std::string& name);

  /// At least so many bytes that no launch may count on keeping for a later one. Valid until the next call.
  const Memory& scratch(std::size_t bytes);

  /// Waits for all work.
  void finish() const { driver_->finish(); }

 private:
  friend class Memory;
  friend class Function;
  struct Program {
    Driver::Handle handle;
    std::map<std::string, Driver::Handle> functions;
  };

  std::string name_;
  std::unique_ptr<Driver> driver_;
  Traffic traffic_;
  std::map<std::string, Program> programs_;
  std::vector<Driver::Handle> small_spares_;  // freeing memory waits for the device, and Globals come and go
  std::unique_ptr<Memory> scratch_;
};

}  // namespace weft::gpu
