#pragma once

#include <hdf5.h>

#include <cstdint>
#include <filesystem>
#include <type_traits>
#include <utility>
#include <vector>

namespace weft::hdf5 {

/// Keeps HDF5 from printing its error stack until the end of the scope. The program's own use of it is not affected.
class Quiet {
 public:
  Quiet();
  Quiet(const Quiet&) = delete;
  Quiet& operator=(const Quiet&) = delete;
  ~Quiet();

 private:
  H5E_auto2_t printer_ = nullptr;
  void* stream_ = nullptr;
};

/// Throws the innermost cause on HDF5's error stack.
[[noreturn]] void fail_with_cause();

/// Passes on the result of an HDF5 call, or throws if that failed.
template <class Result>
Result checked(Result result) {
  if (result < 0) fail_with_cause();
  return result;
}

/// Owns the identifier that an HDF5 call returned. Throws if the call failed.
class Handle {
 public:
  explicit Handle(hid_t id) : id_(checked(id)) {}
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
  Handle& operator=(Handle&&) = delete;
  ~Handle();

  operator hid_t() const { return id_; }

 private:
  hid_t id_;
};

/// Opens a file for reading.
Handle open_file(const std::filesystem::path& file);

std::vector<hsize_t> sizes_of(hid_t space);

/// In floating point, where no claim overflows. An empty extent counts as 1, so that it hides no absurd one.
double claimed_bytes(hid_t space, hid_t type);

template <class T>
hid_t native_type() {
  static_assert(std::is_same_v<T, double> || std::is_same_v<T, std::int64_t>);
  return std::is_same_v<T, double> ? H5T_NATIVE_DOUBLE : H5T_NATIVE_INT64;
}

}  // namespace weft::hdf5
