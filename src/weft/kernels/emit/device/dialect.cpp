#include <weft/kernels/emit/device/dialect.hpp>

#include <weft/kernels/emit/values.hpp>

namespace weft::kernels {
namespace {

// An atomic addition whose result is not used does not wait for memory. That of floats would flush denormals.
constexpr const char* cuda_words = R"(typedef long long int64;
#define KERNEL(threads) extern "C" __global__ void __launch_bounds__(threads)
#define INLINE static __device__ __forceinline__
#define GLOBAL
#define LOCAL
#define SHARED __shared__ __align__(16)
#define CONSTANT __constant__ const
#define restrict __restrict__
#define THREAD_X ((int)threadIdx.x)
#define BLOCK_X ((int)blockIdx.x)
#define BLOCK_Y ((int)blockIdx.y)
#define BLOCK_Z ((int)blockIdx.z)
#define BARRIER __syncthreads()
#define QUIET_NAN __longlong_as_double(0x7ff8000000000000LL)
#define INFINITE __longlong_as_double(0x7ff0000000000000LL)
INLINE void add_alone(double* p, double x) { atomicAdd(p, x); }
INLINE void add_alone(int* p, int x) { atomicAdd(p, x); }
INLINE void add_alone(float* p, float x) { *p += x; }
#define ADD_ALONE(p, x) add_alone(p, x)
#define add_atomically_double atomicAdd
#define add_atomically_float atomicAdd
#define add_atomically_int atomicAdd
#define raise_atomically atomicMax
)";

constexpr const char* opencl_words = R"(#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef long int64;
#define KERNEL(threads) __kernel void
#define INLINE static inline
#define GLOBAL __global
#define LOCAL __local
#define SHARED __local __attribute__((aligned(16)))
#define CONSTANT __constant
#define THREAD_X ((int)get_local_id(0))
#define BLOCK_X ((int)get_group_id(0))
#define BLOCK_Y ((int)get_group_id(1))
#define BLOCK_Z ((int)get_group_id(2))
#define BARRIER barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define QUIET_NAN ((double)NAN)
#define INFINITE ((double)INFINITY)
#define ADD_ALONE(p, x) (*(p) += (x))
#define ADD_BY_SWAPPING(real, word, swap) INLINE void add_atomically_##real(GLOBAL real* p, real x) { \
  word seen = 0, old; \
  do old = seen; while ((seen = swap((volatile GLOBAL word*)p, old, as_##word(as_##real(old) + x))) != old); \
}
#ifdef cl_khr_int64_base_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
ADD_BY_SWAPPING(double, long, atom_cmpxchg)
#endif
ADD_BY_SWAPPING(float, int, atomic_cmpxchg)
#define add_atomically_int atomic_add
#define raise_atomically atomic_max
)";

}  // namespace

std::string device_prelude(Dialect dialect) {
  return (dialect == Dialect::cuda ? cuda_words : opencl_words) + scalar_prelude("");
}

}  // namespace weft::kernels
