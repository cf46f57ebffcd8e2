#include <weft/stencils/running/device_launch.hpp>

#include <weft/stencils/running/device_plan.hpp>

namespace weft::stencils {

Launch::Launch(const DeviceKernel& kernel, const gpu::Memory& flags, std::span<const double> numbers)
    : kernel_(kernel), flags_(flags) {
  const bool is_single = kernel.sweep.uniform_type == ScalarType::float32;
  uniforms_.reserve(kernel.sweep.uniforms.size());
  for (const double value : kernels::evaluate_uniforms(kernel.sweep.uniforms, numbers))
    uniforms_.push_back(is_single ? gpu::Argument(static_cast<float>(value)) : gpu::Argument(value));
}

void Launch::add(const gpu::Memory& memory, std::int64_t origin) { arrays_.insert(arrays_.end(), {&memory, origin}); }

void Launch::add(const Level& level) {
  add(level.storage()->to_device(flags_.device(), op2::Access::read), level.origin());
}

void Launch::sweep(const Box& box, int chunk) const {
  using Kind = kernels::ThreadShape::Kind;
  constexpr int most_blocks = 65'535;  // along the first two axes
  const kernels::ThreadShape& shape = kernel_.sweep.shape;
  if (box.empty()) return;
  if (shape.kind == Kind::flat) return run(box, box.volume(), {0});
  const int planes = box.extents()[0];
  const Shift size{shape.kind == Kind::solid ? shape.threads[0] : blocks_for(planes, blocks_for(planes, chunk)),
                   shape.threads[1], shape.threads[2] * shape.lanes};
  const Shift blocks{blocks_for(planes, size[0]), blocks_for(box.extents()[1], size[1]),
                     blocks_for(box.hi[2] - (box.lo[2] & -kernels::tile_alignment), size[2])};
  for (int axis = 0; axis < 2; ++axis) {
    if (blocks[axis] <= most_blocks) continue;
    const int middle = box.lo[axis] + most_blocks * size[axis];
    sweep(box.slice(axis, box.lo[axis], middle), chunk);
    return sweep(box.slice(axis, middle, box.hi[axis]), chunk);
  }
  run_blocks(box, blocks, {size[0]});
}

void Launch::run(const Box& box, std::int64_t threads, const Arguments& own) const {
  if (!box.empty()) run_blocks(box, {1, 1, blocks_for(threads, kernel_.sweep.shape.size())}, own);
}

void Launch::run_blocks(const Box& box, const Shift& blocks, const Arguments& own) const {
  Arguments all{box.lo[0], box.lo[1], box.lo[2], box.hi[0], box.hi[1], box.hi[2], &flags_};
  for (const Arguments* more : {&own, &arrays_, &uniforms_}) all.insert(all.end(), more->begin(), more->end());
  kernel_.function.launch({{blocks[2], blocks[1], blocks[0]}, {kernel_.sweep.shape.size(), 1, 1}}, all);
}

}  // namespace weft::stencils
