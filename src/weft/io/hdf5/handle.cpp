#include <weft/io/hdf5/handle.hpp>

#include <weft/base/fail.hpp>
#include <weft/base/runtime.hpp>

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

}  // namespace weft::hdf5
