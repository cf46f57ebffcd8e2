#pragma once

#include <string>

namespace weft {

/// Where forms, traced kernels and stencils run. Plain callables and PETSc stay on the host.
struct DeviceSetting {
  /// "cpu", "cuda", "opencl", or "gpu" for a GPU through either. As in "cuda:1", a number picks one of several.
  std::string name = "cpu";
  /// Increments go by atomic additions and not by colours, so rounding may differ from run to run.
  bool atomics = false;
};

/// At first that of WEFT_DEVICE and WEFT_ATOMICS.
const DeviceSetting& device_setting();

/// Throws if the device is not there, and then keeps the setting as it was. Collective.
void set_device(const DeviceSetting& setting);

/// What this rank computes on, such as "cpu" or "cuda:0 (NVIDIA H100)".
std::string device_name();

}  // namespace weft
