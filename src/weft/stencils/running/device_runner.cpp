#include <weft/op2/timer.hpp>
#include <weft/stencils/running/device_executable.hpp>
#include <weft/stencils/running/device_level.hpp>
#include <weft/stencils/running/runner.hpp>

namespace weft::stencils {
namespace {

class DeviceRunner : public Runner {
 public:
  DeviceRunner(const DeviceExecutable& executable, Steps& steps)
      : executable_(executable),
        program_(executable.program()),
        steps_(steps),
        device_(*executable.device()),
        faults_(device_, program_.arrays.size() * sizeof(int)) {
    faults_.clear(faults_.bytes());
    for (int array = 0; array < std::ssize(program_.arrays); ++array) {
      // These never have values on the host.
      if (const Level* level = steps.workspace->level(array))
        level->storage()->to_device(device_, op2::Access::write, true);
    }
    for (std::size_t k = 0; k < program_.fields.size(); ++k) {
      for (const Level& level : steps.inputs.rings[k])
        level.storage()->to_device(device_, program_.fields[k].is_written ? op2::Access::rw : op2::Access::read);
    }
    for_each_record([](const gpu::Memory& record, const Series&, std::size_t first, std::size_t count) {
      record.clear(count * sizeof(double), first * sizeof(double));
    });
  }

  void run_invariant(std::size_t invariant, const Box& box) override {
    bound(executable_.invariant(program_.invariants[invariant].assignment.array), 0).sweep(box);
  }

  void start_group(std::span<const Instance> instances) override { instances_ = instances; }

  // Launches keep their order, so fronts need no lags.
  void run(std::span<const Front> fronts, std::size_t first) override {
    for (const Front& front : fronts) {
      const Instance& instance = instances_[first++];
      if (front.box.empty()) continue;
      const Stage& stage = program_.stages[instance.stage];
      const Launch kernel = bound(executable_.stage(instance.stage), instance.step);
      for (const Box& region : stage.region)
        stage.series ? run_corners(kernel, instance, region & front.box)
                     : kernel.sweep(region & front.box, steps_.tiling.block[0]);
    }
  }

  void end_group() override {}

  Box large_values(const Boxes& searched, std::span<const Level* const> levels, double threshold) override {
    std::vector<DeviceLevel> copies;
    copies.reserve(levels.size());
    for (const Level* level : levels) copies.push_back(copy_of(*level));
    return DeviceLevel::large_values(copies, searched, threshold);
  }

  void clear(const Level& level, const Box& box) override { copy_of(level).clear(box); }

  std::vector<int> finish() override {
    for_each_record([](const gpu::Memory& record, const Series& series, std::size_t first, std::size_t count) {
      series.values.storage()->to_host(op2::Access::rw);
      record.download(std::as_writable_bytes(std::span(series.values_at(0) + first, count)), first * sizeof(double));
    });
    std::vector<int> faults(program_.arrays.size());
    const auto packs = [](const FieldUse& use) { return use.is_written && use.field->codes; };
    if (std::ranges::any_of(program_.fields, packs)) faults_.download(std::as_writable_bytes(std::span(faults)));
    if (steps_.is_trial || op2::is_timing()) device_.finish();
    return faults;
  }

 private:
  DeviceLevel copy_of(const Level& level) const { return {device_, level, program_.grid.state().real}; }

  Launch bound(const DeviceKernel& kernel, int step) const {
    std::vector<double> numbers = steps_.inputs.constants;
    for (std::size_t array = 0; array < numbers.size(); ++array) {
      if (program_.arguments[array].is(Symbol::Kind::time)) numbers[array] = steps_.time(step);
    }
    Launch launch(kernel, faults_, numbers);
    for (const int array : kernel.sweep.arrays) {
      const Level* level = steps_.level(array, step);
      level != nullptr ? launch.add(*level)
                       : launch.add(steps_.workspace->line_on(device_, array), steps_.workspace->line(array)->origin);
    }
    return launch;
  }

  void run_corners(const Launch& kernel, const Instance& instance, const Box& box) const {
    const Stage& stage = program_.stages[instance.stage];
    const DeviceCorners& corners = steps_.workspace->corners_on(device_, program_, instance.stage);
    const gpu::Memory& values =
        stage.samples() ? corners.record : stage.series->values.storage()->to_device(device_, op2::Access::read);
    kernel.run(box, corners.groups,
               {corners.groups, &corners.starts, &corners.places, &corners.weights, &values,
                steps_.time_index(instance.step) * std::ssize(stage.series->coordinates)});
  }

  // With the range of values that these steps fill.
  template <class Action>
  void for_each_record(const Action& action) const {
    for (std::size_t k = 0; k < program_.stages.size() && !steps_.is_trial; ++k) {
      const Stage& stage = program_.stages[k];
      if (!stage.samples()) continue;
      const std::size_t points = stage.series->coordinates.size();
      action(steps_.workspace->corners_on(device_, program_, k).record, *stage.series, steps_.earliest() * points,
             steps_.count * points);
    }
  }

  const DeviceExecutable& executable_;
  const Program& program_;
  Steps& steps_;
  gpu::Device& device_;
  gpu::Memory faults_;
  std::span<const Instance> instances_;
};

}  // namespace

std::unique_ptr<Runner> DeviceExecutable::runner(Steps& steps) const {
  return std::make_unique<DeviceRunner>(*this, steps);
}

}  // namespace weft::stencils
