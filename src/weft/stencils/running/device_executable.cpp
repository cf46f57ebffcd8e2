#include <weft/stencils/running/device_executable.hpp>

#include <weft/base/communicator.hpp>
#include <weft/stencils/running/device_plan.hpp>

namespace weft::stencils {

DeviceExecutable::DeviceExecutable(std::shared_ptr<const Program> program, const Plan& plan, gpu::Device& device)
    : Executable(std::move(program), plan, &device) {
  std::map<std::string, kernels::DeviceSweep> sweeps;
  const kernels::ThreadShape flat;
  for (const auto& [assignment, shifts] : program_->invariants) {
    if (program_->arrays[assignment.array].axes != kernels::all_axes) continue;
    const std::string name = array_name(assignment.array);
    sweeps.emplace(name, kernels::emit_device_sweep(name, {{assignment}}, arrays_, flat, device.limits()));
  }
  for (std::size_t k = 0; k < program_->stages.size(); ++k) {
    const Stage& stage = program_->stages[k];
    const std::string name = stage_name(k);
    sweeps.emplace(name, stage.series ? kernels::emit_device_corners(name, corner_kernel(stage), arrays_)
                                      : kernels::emit_device_sweep(name, stage.sweep, arrays_,
                                                                   takes_blocks(*program_, stage) ? shape_ : flat,
                                                                   device.limits()));
  }
  for (const auto& [name, sweep] : sweeps) source_ += sweep.text;
  world().fail_together([&] {
    for (const auto& [name, sweep] : sweeps)
      kernels_.emplace(name, DeviceKernel{sweep, device.function(source_, name)});
  });
}

}  // namespace weft::stencils
