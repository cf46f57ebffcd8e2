#pragma once

#include <weft/stencils/running/device_launch.hpp>

namespace weft::stencils {

/// Work on a device's copy of a level. The caller tells the level's storage of changes.
class DeviceLevel {
 public:
  DeviceLevel(gpu::Device& device, const Level& level, ScalarType real);

  /// The box round the values of some levels in some boxes whose magnitude is above a threshold, or that are NaN.
  static Box large_values(std::span<const DeviceLevel> levels, const Boxes& searched, double threshold);

  /// As those of a Level, with doubles on the device. Writing goes on after a value that cannot be packed.
  void read(const Box& box, const gpu::Memory& values) const;
  bool write(const Box& box, const gpu::Memory& values) const;
  void clear(const Box& box) const;

 private:
  Node value() const;
  DeviceKernel compiled(const kernels::DeviceSweep& sweep) const;
  Launch launch(const DeviceKernel& kernel, const gpu::Memory& flags, double number = 0) const;

  gpu::Device& device_;
  const Level& level_;
  kernels::SweepArrays arrays_;  // the level, and one number
};

}  // namespace weft::stencils
