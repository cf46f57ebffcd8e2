#pragma once

#include <weft/gpu/device.hpp>

#include <string_view>

namespace weft::gpu {

/// The device that a name such as "cuda", "opencl:1" or "gpu" gives this rank, or null for "cpu". Without a number, the
/// ranks of one machine take its devices in turn. Throws on all ranks if one has none. Collective.
Device* open_device(std::string_view name);

/// Whether MPI may be handed that device's memory: if Open MPI or MPICH says so, or WEFT_GPU_AWARE_MPI does.
bool mpi_takes_memory_of(const Device& device);

}  // namespace weft::gpu
