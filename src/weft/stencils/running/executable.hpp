#pragma once

#include <weft/kernels/jit/library.hpp>
#include <weft/stencils/lowering/program.hpp>

namespace weft::stencils {

/// A program compiled for the grid's present halo.
class Executable {
 public:
  /// Collective.
  Executable(std::shared_ptr<const Program> program, Temporaries temporaries, const kernels::Unrolling& unrolling);

  const Program& program() const { return *program_; }
  const Shift& halo() const { return halo_; }
  const kernels::Unrolling& unrolling() const { return unrolling_; }
  const std::string& source() const { return source_; }

  /// For each field and grid temporary that a stage reads, how far from the point.
  const std::map<int, Shift>& reach(std::size_t stage) const { return stages_[stage].reach; }

  /// What each thread must bring, aligned to 64.
  std::size_t scratch_bytes() const { return scratch_bytes_; }

  /// These put the box, and a stage its temporaries, into `pointers`.
  void run_stage(std::size_t stage, const Box& box, std::span<void*> pointers, std::byte* scratch) const;
  void run_invariant(std::size_t invariant, const Box& box, std::span<void*> pointers) const;

 private:
  struct Temporary {
    int array;
    std::vector<Box> uses;
    Box hull;
    std::size_t start;  // in the scratch memory
    kernels::RangeFunction function = nullptr;
  };
  struct CompiledStage {
    std::map<int, Shift> reach;
    std::vector<Temporary> temporaries;
    kernels::RangeFunction function = nullptr;
  };

  void lay_out();
  std::string emit() const;
  void run_block(const CompiledStage& stage, const Box& block, std::span<void*> pointers, std::byte* scratch) const;

  std::shared_ptr<const Program> program_;
  kernels::Unrolling unrolling_;
  Shift halo_;
  bool rotates_;
  Shift largest_block_{};  // that temporaries have room for; if they rotate, the planes computed at a time
  kernels::SweepArrays arrays_;
  std::vector<CompiledStage> stages_;
  std::vector<kernels::RangeFunction> invariants_;
  std::size_t scratch_bytes_ = 0;
  std::string source_;
  std::optional<kernels::Library> library_;
};

}  // namespace weft::stencils
