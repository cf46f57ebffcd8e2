#pragma once

#include <weft/stencils/running/device_launch.hpp>
#include <weft/stencils/running/executable.hpp>

namespace weft::stencils {

class DeviceExecutable : public Executable {
 public:
  /// Collective.
  DeviceExecutable(std::shared_ptr<const Program> program, const Plan& plan, gpu::Device& device);

  const DeviceKernel& stage(std::size_t stage) const { return kernels_.at(stage_name(stage)); }
  const DeviceKernel& invariant(int array) const { return kernels_.at(array_name(array)); }

  std::unique_ptr<Runner> runner(Steps& steps) const override;

 private:
  std::map<std::string, DeviceKernel> kernels_;
};

}  // namespace weft::stencils
