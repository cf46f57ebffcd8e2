#pragma once

#include <weft/gpu/device.hpp>
#include <weft/stencils/lowering/program.hpp>

namespace weft::stencils {

/// A stage's corners as its device kernel takes them. Those that add to the same value are a group.
struct DeviceCorners {
  static DeviceCorners of(const Stage& stage, const GridState& grid, gpu::Device& device);

  int groups;
  gpu::Memory starts, places, weights;
  gpu::Memory record;  ///< this rank's share of the samples, in the shape of the series; empty for a source
};

}  // namespace weft::stencils
