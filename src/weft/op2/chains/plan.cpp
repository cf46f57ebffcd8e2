#include <weft/op2/chains/plan.hpp>

#include <weft/base/communicator.hpp>
#include <weft/base/threads.hpp>
#include <weft/op2/binder.hpp>
#include <weft/op2/chains/fusion.hpp>
#include <weft/op2/chains/inspector.hpp>
#include <weft/op2/offload/current_device.hpp>
#include <weft/op2/offload/device_loop.hpp>
#include <weft/op2/timer.hpp>

#include <fmt/ranges.h>

namespace weft::op2 {
namespace {

// A callable's pointers are just those to its arguments' data.
BoundLoop bound_in_order(const Loop& loop) {
  BoundLoop bound{.pointers = std::vector<const void*>(loop.args.size())};
  for (int k = 0; k < std::ssize(loop.args); ++k) bound.data_pointers.emplace_back(k, k);
  return bound;
}

void set_pointers(Step& step, const Loop& loop, const BoundLoop& bound, DataNumbers& numbers) {
  const int lanes = threading().threads;
  step.pointers.resize(lanes);
  step.slots.reserve(bound.data_pointers.size());
  for (std::vector<void*>& pointers : step.pointers) {
    pointers.reserve(bound.pointers.size());
    for (const void* pointer : bound.pointers) pointers.push_back(const_cast<void*>(pointer));
  }
  for (const auto& [position, argument] : bound.data_pointers) {
    const Arg& arg = loop.args[argument];
    if (!arg.is_global() || !arg.changes()) {
      step.slots.push_back({position, numbers(arg)});
      continue;
    }
    step.reductions.push_back({numbers(arg), {*arg.storage, arg.access, lanes}});
    for (int lane = 0; lane < lanes; ++lane)
      step.pointers[lane][position] = step.reductions.back().partials.of_lane(lane);
  }
}

void bind_and_compile(std::span<Step> steps, std::span<const Call> loops, DataNumbers& numbers, const Plan* sibling) {
  std::vector<BoundKernel> kernels;
  for (std::size_t k = 0; k < steps.size(); ++k) {
    BoundLoop bound = loops[k].kernel ? bind_arguments(loops[k].loop) : bound_in_order(loops[k].loop);
    set_pointers(steps[k], loops[k].loop, bound, numbers);
    if (sibling != nullptr) steps[k].compiled = sibling->steps[k].compiled;
    if (loops[k].kernel) kernels.push_back({*loops[k].kernel, std::move(bound.bindings)});
  }
  if (sibling != nullptr) return;
  const std::vector<Compiled> compiled = compile(kernels);
  for (std::size_t k = 0, next = 0; k < steps.size(); ++k) {
    if (loops[k].kernel) steps[k].compiled = compiled[next++];
  }
}

// Loops without a generated kernel stay on the host, each by itself.
Inspection plan_for_device(Plan& plan, std::span<const Call> loops, std::span<const Exchange> exchanges,
                           DataNumbers& numbers, const Plan* sibling) {
  Inspection inspection{std::vector<Phases>(loops.size())};
  const auto plan_steps = [&] {
    for (std::size_t k = 0; k < loops.size(); ++k) {
      Step& step = plan.steps[k];
      if (loops[k].kernel) {
        step.on_device = sibling != nullptr
                             ? sibling->steps[k].on_device
                             : std::make_shared<DeviceLoop>(*plan.device, loops[k], numbers, device_setting().atomics);
      } else {
        set_pointers(step, loops[k].loop, bound_in_order(loops[k].loop), numbers);
        inspection.phases[k] =
            inspect(loops.subspan(k, 1), exchanges.subspan(k, 1), numbers, {.tiling = Tiling::off}).phases[0];
      }
    }
  };
  sibling != nullptr ? plan_steps() : world().fail_together(plan_steps);
  return inspection;
}

// Loops that are tiled together have no times of their own, so they share a row.
void share_timing_row(std::span<Step> steps, std::span<const Call> loops) {
  std::vector<std::string_view> names;
  for (const Call& call : loops) {
    if (std::ranges::count(names, call.loop.name) == 0) names.push_back(call.loop.name);
  }
  std::ranges::sort(names);
  for (Step& step : steps) {
    step.timing.name = fmt::format("tiles of {}", fmt::join(names, "; "));
    step.timing.calls = &step == steps.data() ? 1 : 0;
  }
}

}  // namespace

Plan make_plan(std::span<const Call* const> calls, DataNumbers& numbers, const Scheduling& setting,
               const Plan* sibling) {
  Plan plan{.device = current_device()};
  std::vector<Call> loops;
  loops.reserve(calls.size());
  plan.steps.reserve(calls.size());
  for (int k = 0; k < std::ssize(calls); ++k) {
    if (auto both = setting.fusion && k > 0 ? fused(loops.back(), *calls[k]) : std::nullopt) {
      loops.back() = std::move(*both);
    } else {
      loops.push_back({calls[k]->loop, calls[k]->kind, calls[k]->kernel});
      plan.steps.push_back({.call = k});
    }
  }
  if (plan.device == nullptr) bind_and_compile(plan.steps, loops, numbers, sibling);

  const std::vector<Exchange> exchanges =
      world().size() > 1 ? plan_exchanges(loops, numbers) : std::vector<Exchange>(loops.size());
  Inspection inspection = plan.device != nullptr ? plan_for_device(plan, loops, exchanges, numbers, sibling)
                                                 : inspect(loops, exchanges, numbers, setting);
  for (std::size_t k = 0; k < loops.size(); ++k) {
    plan.steps[k].exchange = exchanges[k];
    plan.steps[k].phases = std::move(inspection.phases[k]);
    if (is_timing()) plan.steps[k].timing = timing_row(loops[k].loop, loops[k].kernel ? loops[k].kernel->flops() : 0);
  }
  for (const auto& [first, count] : inspection.tiled) {
    const auto together = std::span(loops).subspan(first, count);
    if (is_timing()) share_timing_row(std::span(plan.steps).subspan(first, count), together);
    if (!plan.tiling) plan.tiling = record_tiling(together, plan.steps[first].phases.before);
  }
  return plan;
}

}  // namespace weft::op2
