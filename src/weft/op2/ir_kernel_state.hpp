#pragma once

#include <weft/base/cache.hpp>
#include <weft/base/serial.hpp>
#include <weft/kernels/jit/library.hpp>
#include <weft/op2/ir_kernel.hpp>

#include <map>
#include <vector>

namespace weft::op2 {

struct Compiled {
  kernels::Library library;
  kernels::RangeFunction function;
  std::size_t scratch_bytes;
};

struct IrKernel::State {
  kernels::Kernel optimised;
  std::vector<std::int64_t> flops;
  std::vector<bool> stores_all;  ///< for each parameter, whether every entry gets a value
  std::map<std::pair<const kernels::Target*, kernels::Bindings>, Compiled> variants;
  Cache on_devices;
  std::string key;  ///< in the disk cache; empty if it has none
  std::uint64_t serial = new_serial();
};

struct BoundKernel {
  IrKernel kernel;
  kernels::Bindings bindings;
};

/// What is not compiled yet takes one compiler call. Collective.
std::vector<Compiled> compile(std::span<const BoundKernel> kernels);

}  // namespace weft::op2
