#include <weft/op2/offload/device_loop.hpp>

#include <weft/base/communicator.hpp>
#include <weft/base/recent_cache.hpp>
#include <weft/kernels/emit/device/array_kernels.hpp>
#include <weft/op2/chains/reduction.hpp>
#include <weft/op2/ir_kernel_state.hpp>
#include <weft/op2/mat_state.hpp>
#include <weft/op2/offload/block_binder.hpp>

namespace weft::op2 {

struct CompiledBlocks {
  gpu::Function function;
  std::vector<int> pointers;  // the positions of those that it takes
  std::optional<gpu::Memory> tables;
  int threads;
  std::size_t scratch_bytes;
};

namespace {

// Blocks whose arrays lie in the device's memory run so many at a time as fit into this.
constexpr std::size_t max_launch_scratch = std::size_t{256} << 20;

// A kernel on one device, compiled for each way in which loops bind it.
struct DeviceKernel {
  std::shared_ptr<const CompiledBlocks> compiled(gpu::Device& device, const kernels::BlockBindings& bindings) {
    std::shared_ptr<const CompiledBlocks>& variant = variants[bindings];
    if (variant) return variant;
    kernels::EmittedBlockLoop loop = blocks->emit(bindings);
    CompiledBlocks made{device.function(loop.text, "run"), std::move(loop.pointers), std::nullopt, loop.threads,
                        loop.scratch_bytes};
    if (!loop.tables.empty()) made.tables.emplace(device, loop.tables);
    return variant = std::make_shared<const CompiledBlocks>(std::move(made));
  }

  std::unique_ptr<kernels::BlockKernel> blocks;
  std::map<kernels::BlockBindings, std::shared_ptr<const CompiledBlocks>> variants{};
};

}  // namespace

DeviceLoop::DeviceLoop(gpu::Device& device, const Call& call, DataNumbers& numbers, bool atomics)
    : device_(device), elements_(call.loop.elements.size()) {
  IrKernel::State& state = call.kernel->state();
  std::vector<bool> is_global(call.loop.args.size());
  std::string key = key_of(&device);
  for (std::size_t k = 0; k < is_global.size(); ++k) {
    is_global[k] = call.loop.args[k].is_global();
    append_bytes(key, call.loop.args[k].is_global());
  }
  auto& kernel = state.on_devices.get<DeviceKernel>(key, [&] {
    return DeviceKernel{std::make_unique<kernels::BlockKernel>(state.optimised, is_global, device.limits())};
  });
  BoundBlocks bound = bind_blocks(device, call, *kernel.blocks, atomics);
  tables_ = bound.tables;
  pointers_ = std::move(bound.pointers);
  scratch_position_ = bound.bindings.scratch;

  for (std::size_t k = 0; k < call.loop.args.size(); ++k) {
    const Arg& arg = call.loop.args[k];
    const int position = bound.bindings.arrays[bound.bindings.parameters[k].array].pointer;
    if (arg.is_global() && arg.changes()) {
      reductions_.push_back({position,
                             numbers(arg),
                             arg.access,
                             {device, sizeof(double) * arg.storage->dim() * tables_->colour_starts.back()},
                             device.function(emit_fold(arg.type(), arg.access), "run")});
    } else if (const auto known = std::ranges::find(arrays_, position, &Array::position); known != arrays_.end()) {
      *known = {position, known->data, arg.changes() ? Access::rw : known->access, false};
    } else {
      arrays_.push_back({position, numbers(arg), arg.changes() ? Access::rw : Access::read, call.overwrites(k)});
    }
  }
  if (elements_ > 0) compiled_ = kernel.compiled(device, bound.bindings);
}

void DeviceLoop::launch(const DataNumbers& numbers) const {
  if (!compiled_) return;
  const auto& [function, taken_pointers, constants, threads, scratch_bytes] = *compiled_;
  std::vector<const gpu::Memory*> pointers = pointers_;
  for (const auto& [position, data, access, overwrites] : arrays_) {
    const Arg& arg = numbers.first_use(data);
    pointers[position] =
        arg.matrix ? &arg.matrix->state().values_on(device_) : &arg.storage->to_device(device_, access, overwrites);
  }
  for (const Reduction& reduction : reductions_) pointers[reduction.position] = &reduction.partials;
  const std::vector<std::int32_t>& starts = tables_->colour_starts;
  std::int32_t at_once = starts.back();
  if (scratch_bytes > 0) {
    at_once = static_cast<std::int32_t>(std::clamp<std::size_t>(max_launch_scratch / scratch_bytes, 1, at_once));
    pointers[scratch_position_] = &device_.scratch(at_once * scratch_bytes);
  }

  std::vector<gpu::Argument> arguments{0, elements_};
  arguments.reserve(taken_pointers.size() + 3);
  for (const int position : taken_pointers) arguments.emplace_back(pointers[position]);
  if (constants) arguments.emplace_back(&*constants);
  for (std::size_t colour = 0; colour + 1 < starts.size(); ++colour) {
    for (std::int32_t first = starts[colour], count = 0; first < starts[colour + 1]; first += count) {
      count = std::min(at_once, starts[colour + 1] - first);
      arguments[0] = first;
      function.launch({{count, 1, 1}, {threads, 1, 1}}, arguments);
    }
  }
}

void DeviceLoop::finish_reductions(const DataNumbers& numbers, bool keep) const {
  for (const Reduction& reduction : reductions_) {
    Storage& global = numbers.storage(reduction.data);
    const auto fold_into = [&](const gpu::Memory& total) {
      reduction.fold.launch({{global.dim(), 1, 1}, {kernels::array_kernel_threads, 1, 1}},
                            {tables_->colour_starts.back(), global.dim(), &reduction.partials, &total});
    };
    if (world().size() == 1) {
      if (keep) fold_into(global.to_device(device_, Access::rw));
      continue;
    }
    const PartialResults own(global, reduction.access, 1);
    own.reset(global);
    const std::span values(static_cast<std::byte*>(own.of_lane(0)), global.element_bytes());
    const gpu::Memory total(device_, values.size());
    total.upload(values);
    fold_into(total);
    total.download(values);
    global.to_host(Access::rw);
    own.finish(global, keep);
  }
}

}  // namespace weft::op2
