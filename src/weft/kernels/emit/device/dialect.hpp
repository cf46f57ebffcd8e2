#pragma once

#include <cstdint>
#include <string>

// Device code is one text for CUDA and for OpenCL. It keeps to what C and C++ share, and leaves the rest to these
// names:
//
//   KERNEL(threads) name(...)  an entry point, for blocks of so many threads
//   INLINE                     a helper function
//   GLOBAL, LOCAL              what a pointer points to: the device's memory, or a block's shared memory
//   SHARED, CONSTANT           an array in shared memory, at the top of a kernel, or a table outside of it
//   THREAD_X, BLOCK_X          a thread in its block, and a block in the launch, which also has BLOCK_Y and BLOCK_Z
//   BARRIER                    all threads of the block wait, and then see each other's writes
//   ADD_ALONE(p, x)            adds to a GLOBAL value that no other thread uses before the next barrier or launch
//   add_atomically_T(p, x)     adds to a GLOBAL value of type T whatever other threads do
//   raise_atomically(p, x)     makes a GLOBAL int at least x, likewise
//   int64                      a 64-bit integer, beside the aligned vectors double2, float2, float4, int2 and int4
//
// and to the scalar functions and constants of values.hpp.
namespace weft::kernels {

enum class Dialect : std::uint8_t { cuda, opencl };

std::string device_prelude(Dialect dialect);

/// What generated code may count on. Larger devices are held to these defaults, so that they all get the same text.
struct DeviceLimits {
  int threads = 1024;           ///< in a block
  int shared_bytes = 48 << 10;  ///< of a block
};

}  // namespace weft::kernels
