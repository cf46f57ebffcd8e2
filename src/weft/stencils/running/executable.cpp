#include <weft/stencils/running/executable.hpp>

#include <weft/op2/offload/current_device.hpp>
#include <weft/stencils/running/device_executable.hpp>
#include <weft/stencils/running/host_executable.hpp>

namespace weft::stencils {

std::shared_ptr<const Executable> Executable::make(const std::shared_ptr<const Program>& program,
                                                   Temporaries temporaries, const Plan& plan) {
  if (gpu::Device* device = op2::current_device()) return std::make_shared<DeviceExecutable>(program, plan, *device);
  return std::make_shared<HostExecutable>(program, temporaries, plan);
}

Executable::Executable(std::shared_ptr<const Program> program, const Plan& plan, gpu::Device* device)
    : program_(std::move(program)),
      unrolling_(plan.unrolling),
      shape_(plan.shape),
      arrays_{program_->arrays, {}, program_->grid.state().real},
      device_(device),
      halo_(program_->grid.state().halo),
      reaches_(program_->stages.size()) {
  arrays_.layouts.reserve(program_->arrays.size());
  for (const kernels::GridArray& array : program_->arrays) {
    arrays_.layouts.push_back(array.axes == kernels::all_axes ? field_layout(program_->grid.state())
                                                              : kernels::line_layout(array.axes));
  }
  for (std::size_t k = 0; k < reaches_.size(); ++k) {
    for (const auto& [array, shifts] : kernels::footprints(program_->stages[k].sweep)) {
      const Argument& argument = program_->arguments[array];
      if (argument.field >= 0 || argument.kind == Argument::Kind::grid_temporary)
        reaches_[k][array] = kernels::hull_of(shifts).reach();
    }
  }
}

kernels::CornerKernel Executable::corner_kernel(const Stage& stage) const {
  kernels::CornerKernel kernel{stage.sweep.stores[0].value, std::nullopt, program_->weight, std::nullopt};
  if (!stage.samples()) kernel.target = stage.sweep.stores[0].array;
  for (int array = 0; const Argument& argument : program_->arguments) {
    if (argument.symbol && argument.symbol->series == stage.series) kernel.series = array;
    ++array;
  }
  return kernel;
}

}  // namespace weft::stencils
