#pragma once

#include <string>

namespace weft::gpu {

struct Cubin {
  std::string machine_code;
  std::string report;  ///< the assembler's, with each function's registers and spills
};

/// Compiles CUDA text for a compute capability such as 90, with an NVRTC whose major version is at most `cuda_version`.
/// It needs no GPU. Throws with the compiler's message, or if there is no NVRTC.
Cubin compile_with_nvrtc(const std::string& source, int capability, int cuda_version);

/// The same through the disk cache, which serves machines that have no NVRTC.
Cubin cached_cubin(const std::string& source, int capability, int cuda_version);

}  // namespace weft::gpu
