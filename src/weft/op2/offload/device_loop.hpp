#pragma once

#include <weft/gpu/device.hpp>
#include <weft/op2/chains/call.hpp>

namespace weft::op2 {

struct BlockTables;
struct CompiledBlocks;

/// A loop over a generated kernel, planned and compiled for a device. Like a Plan, it knows data by their numbers and
/// keeps nothing alive.
class DeviceLoop {
 public:
  DeviceLoop(gpu::Device& device, const Call& call, DataNumbers& numbers, bool atomics);

  /// Brings its data to the device, and launches one colour after another.
  void launch(const DataNumbers& numbers) const;

  /// Then this folds the blocks' partial results into the Globals. On one rank they stay on the device. Collective.
  void finish_reductions(const DataNumbers& numbers, bool keep) const;

 private:
  struct Array {
    int position, data;
    Access access;  // read or rw
    bool overwrites;
  };
  struct Reduction {
    int position, data;
    Access access;
    gpu::Memory partials;
    gpu::Function fold;
  };

  gpu::Device& device_;
  const BlockTables* tables_;
  std::int32_t elements_;
  std::vector<Array> arrays_;
  std::vector<Reduction> reductions_;
  std::vector<const gpu::Memory*> pointers_;
  int scratch_position_;

  std::shared_ptr<const CompiledBlocks> compiled_;  // none on a rank without elements
};

}  // namespace weft::op2
