#pragma once

#include <weft/gpu/device.hpp>
#include <weft/op2/device.hpp>

namespace weft::op2 {

/// That of the device setting, or null for the host. It changes only while no loop is queued.
gpu::Device* current_device();

}  // namespace weft::op2
