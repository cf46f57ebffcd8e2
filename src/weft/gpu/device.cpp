#include <weft/gpu/device.hpp>

#include <weft/base/draft.hpp>
#include <weft/base/fail.hpp>
#include <weft/base/runtime.hpp>

#include <xxhash.h>

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <ostream>

namespace weft::gpu {
namespace {

constexpr std::size_t small_bytes = 512;

// Static caches are destroyed after a driver may have ended, so what they hold goes with the process.
bool runtime_has_stopped = false;
const bool releases_are_registered = Runtime::add_service(
    {.start = [](int&, char**&) { runtime_has_stopped = false; }, .stop = [] { runtime_has_stopped = true; }});

void keep_source(const std::string& text) {
  const char* folder = std::getenv("WEFT_DEVICE_SOURCES");
  if (folder == nullptr || *folder == '\0') return;
  for (const auto& [dialect, extension] : {std::pair(kernels::Dialect::cuda, "cu"), {kernels::Dialect::opencl, "cl"}}) {
    const std::string file = fmt::format("{:016x}.{}", XXH3_64bits(text.data(), text.size()), extension);
    const std::string source = device_prelude(dialect) + text;
    Draft(
        std::filesystem::path(folder) / file, [&](std::ostream& out) { out << source; }, std::to_string(getpid()))
        .publish();
  }
}

}  // namespace

Memory::Memory(Device& device, std::size_t bytes) : handle_(nullptr, {&device, bytes}) {
  if (bytes > small_bytes || device.small_spares_.empty()) {
    handle_.reset(device.driver_->allocate(std::max(bytes, small_bytes)));
  } else {
    handle_.reset(device.small_spares_.back());
    device.small_spares_.pop_back();
  }
}

void Memory::Release::operator()(void* handle) const {
  if (runtime_has_stopped) return;
  bytes > small_bytes ? device->driver_->release(handle) : device->small_spares_.push_back(handle);
}

Driver::Place Memory::place(std::size_t offset, std::size_t bytes) const {
  invariant(offset + bytes <= this->bytes(), "a transfer stays within a device's memory");
  return {handle(), offset};
}

void Memory::upload(std::span<const std::byte> from, std::size_t offset) const {
  if (!from.empty()) device().driver_->upload(place(offset, from.size()), from);
  device().traffic_.uploaded_bytes += std::ssize(from);
}

void Memory::download(std::span<std::byte> to, std::size_t offset) const {
  if (!to.empty()) device().driver_->download(to, place(offset, to.size()));
  device().traffic_.downloaded_bytes += std::ssize(to);
}

void Memory::copy(const Memory& from, std::size_t bytes, std::size_t offset, std::size_t from_offset) const {
  if (bytes > 0) device().driver_->copy(place(offset, bytes), from.place(from_offset, bytes), bytes);
}

void Memory::clear(std::size_t bytes, std::size_t offset) const {
  if (bytes > 0) device().driver_->clear(place(offset, bytes), bytes);
}

void Function::launch(const Shape& shape, const std::vector<Argument>& arguments) const {
  if (std::ranges::count(shape.blocks, 0) > 0) return;
  std::vector<Driver::Handle> handles(arguments.size());
  std::vector<Driver::Value> values(arguments.size());
  for (std::size_t k = 0; k < arguments.size(); ++k) {
    const auto bytes_of = [&]<class T>(const T& value) -> Driver::Value {
      if constexpr (std::is_pointer_v<T>) {
        return std::as_bytes(std::span(&(handles[k] = value->handle()), 1));
      } else {
        return std::as_bytes(std::span(&value, 1));
      }
    };
    values[k] = std::visit(bytes_of, arguments[k]);
  }
  device_->driver_->launch(handle_, shape, values);
  ++device_->traffic_.launches;
}

Function Device::function(const std::string& text, const std::string& name) {
  auto program = programs_.find(text);
  if (program == programs_.end()) {
    keep_source(text);
    program = programs_.emplace(text, Program{driver_->compile(device_prelude(dialect()) + text)}).first;
  }
  Driver::Handle& handle = program->second.functions[name];
  if (handle == nullptr) handle = driver_->function(program->second.handle, name);
  return {*this, handle};
}

const Memory& Device::scratch(std::size_t bytes) {
  if (scratch_ && scratch_->bytes() >= bytes) return *scratch_;
  scratch_.reset();  // so that the old and the new do not need room together
  scratch_ = std::make_unique<Memory>(*this, bytes);
  return *scratch_;
}

}  // namespace weft::gpu
