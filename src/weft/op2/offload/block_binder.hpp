#pragma once

#include <weft/kernels/emit/device/block_kernel.hpp>
#include <weft/op2/chains/call.hpp>
#include <weft/op2/offload/block_tables.hpp>

namespace weft::op2 {

/// A loop's arguments as the code for a device sees them.
struct BoundBlocks {
  kernels::BlockBindings bindings;
  const BlockTables* tables;
  /// By position. Those of `bindings.arrays` and the scratch memory are null, as each run sets them.
  std::vector<const gpu::Memory*> pointers;
};

/// Decides what is staged and what conflicts, and plans the blocks.
BoundBlocks bind_blocks(gpu::Device& device, const Call& call, const kernels::BlockKernel& kernel, bool atomics);

}  // namespace weft::op2
