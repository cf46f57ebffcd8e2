#include <weft/io/hdf5/handle.hpp>

#include <weft/base/fail.hpp>
#include <weft/base/runtime.hpp>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <string>

namespace weft::hdf5 {
namespace {

bool has_failed = false;

/// HDF5 1.10 leaks memory over a damaged file, and when it stops, reports that as an "infinite loop closing library".
void silence_after_failure() {
  if (has_failed) H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

const bool is_registered = Runtime::add_service({.start = [](int&, char**&) {}, .stop = silence_after_failure});

}  // namespace

Quiet::Quiet() {
  H5Eget_auto2(H5E_DEFAULT, &printer_, &stream_);
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

Quiet::~Quiet() { H5Eset_auto2(H5E_DEFAULT, printer_, stream_); }

void fail_with_cause() {
  has_failed = true;
  std::string cause;
  const auto keep = [](unsigned, const H5E_error2_t* error, void* text) -> herr_t {
    if (error->desc != nullptr) *static_cast<std::string*>(text) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_DOWNWARD, keep, &cause);
  fail("HDF5 reports: {}", cause);
}

Handle::~Handle() {
  if (id_ == H5I_INVALID_HID) return;
  const Quiet quiet;
  H5Idec_ref(id_);
}

Handle open_file(const std::filesystem::path& file) {
  if (std::ifstream probe(file); !probe || (probe.peek(), probe.bad())) fail("{}", std::strerror(errno));
  const Quiet quiet;
  if (checked(H5Fis_hdf5(file.c_str())) == 0) fail("it is not an HDF5 file");
  const Handle access(H5Pcreate(H5P_FILE_ACCESS));
  checked(H5Pset_file_locking(access, false, true));  // a Writer never changes a file, and many clusters have no locks
  return Handle(H5Fopen(file.c_str(), H5F_ACC_RDONLY, access));
}

std::vector<hsize_t> sizes_of(hid_t space) {
  std::vector<hsize_t> sizes(checked(H5Sget_simple_extent_ndims(space)));
  checked(H5Sget_simple_extent_dims(space, sizes.data(), nullptr));
  return sizes;
}

double claimed_bytes(hid_t space, hid_t type) {
  auto bytes = static_cast<double>(H5Tget_size(type));
  for (const hsize_t size : sizes_of(space)) bytes *= std::max(1.0, static_cast<double>(size));
  return bytes;
}

}  // namespace weft::hdf5
