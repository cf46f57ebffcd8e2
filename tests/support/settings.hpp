#pragma once

#include <weft/base/threads.hpp>
#include <weft/op2/device.hpp>
#include <weft/op2/scheduling.hpp>

#include <cstdlib>
#include <optional>
#include <string>
#include <utility>

namespace weft::test {

/// Sets an environment variable until the end of the scope.
class ScopedVariable {
 public:
  ScopedVariable(std::string name, const std::string& value) : name_(std::move(name)) {
    if (const char* previous = std::getenv(name_.c_str())) previous_ = previous;
    setenv(name_.c_str(), value.c_str(), 1);
  }
  ScopedVariable(const ScopedVariable&) = delete;
  ScopedVariable& operator=(const ScopedVariable&) = delete;
  ~ScopedVariable() { previous_ ? setenv(name_.c_str(), previous_->c_str(), 1) : unsetenv(name_.c_str()); }

 private:
  std::string name_;
  std::optional<std::string> previous_;
};

/// Runs loops on `count` threads until the end of the scope, in blocks so small that tiny meshes use them all.
class ScopedThreads {
 public:
  explicit ScopedThreads(int count) { set_threading({.threads = count, .block_size = 16}); }
  ScopedThreads(const ScopedThreads&) = delete;
  ScopedThreads& operator=(const ScopedThreads&) = delete;
  ~ScopedThreads() { set_threading(previous_); }

 private:
  Threading previous_ = threading();
};

/// Schedules loops in some way until the end of the scope.
class ScopedScheduling {
 public:
  explicit ScopedScheduling(const op2::Scheduling& setting) { op2::set_scheduling(setting); }
  ScopedScheduling(const ScopedScheduling&) = delete;
  ScopedScheduling& operator=(const ScopedScheduling&) = delete;
  ~ScopedScheduling() { op2::set_scheduling(previous_); }

 private:
  op2::Scheduling previous_ = op2::scheduling();
};

/// Runs loops on a device, or on the host, until the end of the scope.
class ScopedDevice {
 public:
  explicit ScopedDevice(const DeviceSetting& setting) { set_device(setting); }
  ScopedDevice(const ScopedDevice&) = delete;
  ScopedDevice& operator=(const ScopedDevice&) = delete;
  ~ScopedDevice() { set_device(previous_); }

 private:
  DeviceSetting previous_ = device_setting();
};

}  // namespace weft::test
