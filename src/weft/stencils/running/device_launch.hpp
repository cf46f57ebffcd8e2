#pragma once

#include <weft/gpu/device.hpp>
#include <weft/kernels/emit/device/sweeps.hpp>
#include <weft/stencils/data/level.hpp>

namespace weft::stencils {

struct DeviceKernel {
  kernels::DeviceSweep sweep;
  gpu::Function function;
};

/// A kernel with its arguments, to be run on boxes.
class Launch {
 public:
  using Arguments = std::vector<gpu::Argument>;

  /// `numbers` has those that the arrays without axes hold, at their positions.
  Launch(const DeviceKernel& kernel, const gpu::Memory& flags, std::span<const double> numbers = {});

  /// Gives the kernel its next array. The device's copy of a level counts as only read.
  void add(const gpu::Memory& memory, std::int64_t origin);
  void add(const Level& level);

  /// For a kernel from emit_device_sweep.
  void sweep(const Box& box, int chunk = 0) const;

  /// For a flat one, with its own parameters.
  void run(const Box& box, std::int64_t threads, const Arguments& own = {}) const;

 private:
  void run_blocks(const Box& box, const Shift& blocks, const Arguments& own) const;

  const DeviceKernel& kernel_;
  const gpu::Memory& flags_;
  Arguments arrays_, uniforms_;
};

}  // namespace weft::stencils
