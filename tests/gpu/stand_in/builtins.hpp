// The part of CUDA C++ that Weft's texts use, for the host's compiler. One thread runs at a time.
#pragma once

#include <math.h>

#include <utility>

#include "entry.hpp"

static stand_in::Position stand_in_position;

#define __global__
#define __device__
#define __constant__ static
#define __forceinline__ inline
#define __launch_bounds__(threads)
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __shared__ static __attribute__((section("shared_memory"), used))
#define __syncthreads() stand_in_position.barrier(__LINE__)
#define threadIdx stand_in_position.thread
#define blockIdx stand_in_position.block

// The linker defines these round the section.
extern "C" __attribute__((visibility("hidden"))) char __start_shared_memory[], __stop_shared_memory[];
__shared__ char stand_in_never_empty;

namespace stand_in {
namespace {  // or texts would share what they have under one name

template <class T>
struct alignas(2 * sizeof(T)) Two {
  T x, y;
};
template <class T>
struct alignas(4 * sizeof(T)) Four {
  T x, y, z, w;
};

template <auto kernel>
struct Signature;

template <class... Types, void (*kernel)(Types...)>
struct Signature<kernel> {
  template <std::size_t... k>
  static void spread(void* const* arguments, std::index_sequence<k...>) {
    kernel(*static_cast<Types*>(arguments[k])...);
  }
  static void call(void* const* arguments) { spread(arguments, std::index_sequence_for<Types...>()); }

  static Entry entry(unsigned threads) {
    static const Parameter parameters[] = {{sizeof(Types), std::is_pointer_v<Types>}...};
    return {
        call, parameters, sizeof...(Types), threads, &stand_in_position, __start_shared_memory, __stop_shared_memory};
  }
};

}  // namespace
}  // namespace stand_in

using double2 = stand_in::Two<double>;
using float2 = stand_in::Two<float>;
using int2 = stand_in::Two<int>;
using float4 = stand_in::Four<float>;
using int4 = stand_in::Four<int>;
using uchar2 = stand_in::Two<unsigned char>;
using uchar4 = stand_in::Four<unsigned char>;
using ushort2 = stand_in::Two<unsigned short>;
using ushort4 = stand_in::Four<unsigned short>;

static inline int min(int a, int b) { return a < b ? a : b; }
static inline int max(int a, int b) { return a > b ? a : b; }
static inline double __longlong_as_double(long long bits) { return __builtin_bit_cast(double, bits); }
static inline double atomicAdd(double* p, double x) { return std::exchange(*p, *p + x); }
static inline float atomicAdd(float* p, float x) { return std::exchange(*p, *p + x); }
static inline int atomicAdd(int* p, int x) { return std::exchange(*p, *p + x); }
static inline int atomicMax(int* p, int x) { return std::exchange(*p, max(*p, x)); }
