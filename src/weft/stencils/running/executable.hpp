#pragma once

#include <weft/stencils/running/plan.hpp>

namespace weft::stencils {

class Runner;
struct Steps;

/// A program compiled for the grid's present halo, and for the host or a device.
class Executable {
 public:
  /// For the present device. Collective.
  static std::shared_ptr<const Executable> make(const std::shared_ptr<const Program>& program, Temporaries temporaries,
                                                const Plan& plan);
  virtual ~Executable() = default;

  const Program& program() const { return *program_; }
  const Shift& halo() const { return halo_; }
  const std::string& source() const { return source_; }

  /// Null for the host.
  gpu::Device* device() const { return device_; }

  /// Whether a plan needs no other code.
  bool serves(const Plan& plan) const { return plan.unrolling == unrolling_ && plan.shape == shape_; }

  /// For each field and grid temporary that a stage reads, how far from the point.
  const std::map<int, Shift>& reach(std::size_t stage) const { return reaches_[stage]; }

  /// Brings what some steps need to where the code runs.
  virtual std::unique_ptr<Runner> runner(Steps& steps) const = 0;

 protected:
  Executable(std::shared_ptr<const Program> program, const Plan& plan, gpu::Device* device);

  static std::string stage_name(std::size_t stage) { return "stage" + std::to_string(stage); }
  static std::string array_name(int array) { return "array" + std::to_string(array); }
  kernels::CornerKernel corner_kernel(const Stage& stage) const;

  std::shared_ptr<const Program> program_;
  kernels::Unrolling unrolling_;
  kernels::ThreadShape shape_;
  kernels::SweepArrays arrays_;
  std::string source_;

 private:
  gpu::Device* device_;
  Shift halo_;
  std::vector<std::map<int, Shift>> reaches_;
};

}  // namespace weft::stencils
