#pragma once

#include <weft/kernels/jit/library.hpp>
#include <weft/stencils/running/executable.hpp>

namespace weft::stencils {

class HostExecutable : public Executable {
 public:
  /// Collective.
  HostExecutable(std::shared_ptr<const Program> program, Temporaries temporaries, const Plan& plan);

  std::unique_ptr<Runner> runner(Steps& steps) const override;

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
    std::vector<Temporary> temporaries;
    kernels::RangeFunction function = nullptr;
  };

  void lay_out();
  std::string emit() const;
  void run_block(const CompiledStage& stage, const Box& block, std::span<void*> pointers, std::byte* scratch) const;

  bool rotates_;
  Shift largest_block_{};  // that temporaries have room for; if they rotate, the planes computed at a time
  std::vector<CompiledStage> stages_;
  std::vector<kernels::RangeFunction> invariants_;
  std::size_t scratch_bytes_ = 0;
  std::optional<kernels::Library> library_;
};

}  // namespace weft::stencils
