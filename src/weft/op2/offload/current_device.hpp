#pragma once

#include <weft/gpu/device.hpp>
#include <weft/op2/device.hpp>

namespace weft::op2 {

/// That of the device setting, or null for the host. It changes only while no loop is queued.
gpu::Device* current_device();

/// Stands for the current devices of all ranks. Whatever takes a collective call to make for a device is kept by this
/// number, since a new setting may change the device of some ranks only.
int device_assignment();

}  // namespace weft::op2
