#include <weft/stencils/running/device_level.hpp>

#include <weft/kernels/algebra.hpp>

#include <limits>

namespace weft::stencils {
namespace {
constexpr const char* level_kernel = "on_level";
constexpr int level_array = 0, number_array = 1;
}  // namespace

DeviceLevel::DeviceLevel(gpu::Device& device, const Level& level, ScalarType real)
    : device_(device),
      level_(level),
      arrays_{{{.packed_bits = level.codes() ? level.codes()->bits() : 0}, {.axes = 0}}, {level.layout(), {}}, real} {}

Node DeviceLevel::value() const {
  const Node held = kernels::neighbour(level_array);
  return level_.codes() ? level_.codes()->decoded(held) : held;
}

DeviceKernel DeviceLevel::compiled(const kernels::DeviceSweep& sweep) const {
  return {sweep, device_.function(sweep.text, level_kernel)};
}

Launch DeviceLevel::launch(const DeviceKernel& kernel, const gpu::Memory& flags, double number) const {
  Launch result(kernel, flags, std::array{0.0, number});
  result.add(level_);
  return result;
}

Box DeviceLevel::large_values(std::span<const DeviceLevel> levels, const Boxes& searched, double threshold) {
  using kernels::Op, kernels::pointwise;
  constexpr int none = std::numeric_limits<int>::lowest();
  if (levels.empty()) return {};
  std::vector bounds(6, none);
  const gpu::Memory found(levels[0].device_, bounds);
  for (const DeviceLevel& level : levels) {
    const Node is_small =
        pointwise(Op::less_equal, {pointwise(Op::abs, {level.value()}), kernels::neighbour(number_array)});
    const DeviceKernel search = level.compiled(
        kernels::emit_device_search(level_kernel, pointwise(Op::logical_not, {is_small}), level.arrays_));
    for (const Box& box : searched) level.launch(search, found, threshold).run(box, box.volume());
  }
  found.download(std::as_writable_bytes(std::span(bounds)));
  return bounds[0] == none ? Box{} : Box{{-bounds[0], -bounds[1], -bounds[2]}, {bounds[3], bounds[4], bounds[5]}};
}

void DeviceLevel::read(const Box& box, const gpu::Memory& values) const {
  const DeviceKernel copy =
      compiled(kernels::emit_device_copy(level_kernel, {value(), std::nullopt, number_array}, arrays_));
  launch(copy, gpu::Memory(device_, 0)).run(box, box.volume(), {&values});
}

bool DeviceLevel::write(const Box& box, const gpu::Memory& values) const {
  const Node given = kernels::neighbour(number_array), held = level_.codes() ? level_.codes()->encoded(given) : given;
  const DeviceKernel copy =
      compiled(kernels::emit_device_copy(level_kernel, {held, level_array, number_array}, arrays_));
  int fault = 0;
  const gpu::Memory flags(device_, sizeof fault);
  flags.clear(sizeof fault);
  launch(copy, flags).run(box, box.volume(), {&values});
  if (level_.codes()) flags.download(std::as_writable_bytes(std::span(&fault, 1)));
  return fault == 0;
}

void DeviceLevel::clear(const Box& box) const {
  const DeviceKernel zero = compiled(
      kernels::emit_device_sweep(level_kernel, {{{level_array, kernels::literal(0)}}}, arrays_, {}, device_.limits()));
  launch(zero, gpu::Memory(device_, 0)).sweep(box);
}

}  // namespace weft::stencils
