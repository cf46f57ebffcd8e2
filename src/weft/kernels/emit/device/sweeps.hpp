#pragma once

#include <weft/kernels/emit/device/dialect.hpp>
#include <weft/kernels/emit/sweeps.hpp>
#include <weft/kernels/sweeps/staging.hpp>

// Kernels for stencils on a device. Each takes these parameters, in this order:
//
//   six ints                 the Box to visit
//   GLOBAL int*              flags: for each array, whether a value to pack was negative
//   its own                  as its emitter says
//   GLOBAL T*, int64         for each of `arrays`: its memory, and where position 0 is in it
//   a number                 for each of `uniforms`
namespace weft::kernels {

struct DeviceSweep {
  std::string text;
  ThreadShape shape;
  std::vector<int> arrays;
  /// Expressions of arrays without axes. The host works them out, so that they take no time and no registers.
  std::vector<Node> uniforms;
  ScalarType uniform_type;
};

/// Blocks start on multiples of this along the last axis.
constexpr int tile_alignment = 8;

/// Its own parameter is an int: the planes that a streamed block goes through. Blocks follow each other along z, y and
/// x, or through the whole box if they are flat. The temporaries of other than streamed blocks are recomputed.
DeviceSweep emit_device_sweep(const std::string& name, const Sweep& sweep, const SweepArrays& arrays,
                              const ThreadShape& shape, const DeviceLimits& limits);

/// A thread takes a group of corners in their order, which nothing else adds to. Its own parameters are the number of
/// groups, the first corner of each and their end, four ints for each corner (x, y, z and its point), its weight, the
/// doubles that the series holds or the samples are added to, and an int64 for where the step's begin.
DeviceSweep emit_device_corners(const std::string& name, const CornerKernel& kernel, const SweepArrays& arrays);

/// A flat kernel for which every point of the box is a corner. Its own parameter has a double for each, in row-major
/// order, which is the corner's weight or gets its sample.
DeviceSweep emit_device_copy(const std::string& name, const CornerKernel& kernel, const SweepArrays& arrays);

/// A flat kernel that raises the first six flags to -lo and hi of the box round the points where a condition holds.
DeviceSweep emit_device_search(const std::string& name, const Node& condition, const SweepArrays& arrays);

}  // namespace weft::kernels
