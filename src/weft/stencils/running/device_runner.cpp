#include <weft/kernels/algebra.hpp>
#include <weft/op2/timer.hpp>
#include <weft/stencils/running/device_executable.hpp>
#include <weft/stencils/running/runner.hpp>

#include <limits>

namespace weft::stencils {
namespace {

using Kind = kernels::ThreadShape::Kind;
using Arguments = std::vector<gpu::Argument>;

int blocks_for(std::int64_t length, int block) { return static_cast<int>((length + block - 1) / block); }

/// The arrays of a kernel, which it gets after its own parameters.
struct Bound {
  const DeviceKernel& kernel;
  const gpu::Memory& flags;
  Arguments arrays{};

  void add_uniforms(std::span<const double> numbers) {
    const bool is_single = kernel.sweep.uniform_type == ScalarType::float32;
    for (const double value : kernels::evaluate_uniforms(kernel.sweep.uniforms, numbers))
      arrays.push_back(is_single ? gpu::Argument(static_cast<float>(value)) : gpu::Argument(value));
  }

  void launch(const Box& box, const Shift& blocks, const Arguments& own) const {
    Arguments all{box.lo[0], box.lo[1], box.lo[2], box.hi[0], box.hi[1], box.hi[2], &flags};
    all.insert(all.end(), own.begin(), own.end());
    all.insert(all.end(), arrays.begin(), arrays.end());
    kernel.function.launch({{blocks[2], blocks[1], blocks[0]}, {kernel.sweep.shape.size(), 1, 1}}, all);
  }

  void launch_flat(const Box& box, const Arguments& own) const {
    launch(box, {1, 1, blocks_for(box.volume(), kernel.sweep.shape.size())}, own);
  }

  void sweep(const Box& box, int chunk = 0) const {
    constexpr int most_blocks = 65'535;  // along the first two axes
    const kernels::ThreadShape& shape = kernel.sweep.shape;
    if (box.empty()) return;
    if (shape.kind == Kind::flat) return launch_flat(box, {0});
    const Shift size{shape.kind == Kind::solid ? shape.threads[0]
                                               : blocks_for(box.extents()[0], blocks_for(box.extents()[0], chunk)),
                     shape.threads[1], shape.threads[2] * shape.lanes};
    const Shift blocks{blocks_for(box.extents()[0], size[0]), blocks_for(box.extents()[1], size[1]),
                       blocks_for(box.hi[2] - (box.lo[2] & -kernels::tile_alignment), size[2])};
    for (int axis = 0; axis < 2; ++axis) {
      if (blocks[axis] <= most_blocks) continue;
      const int middle = box.lo[axis] + most_blocks * size[axis];
      sweep(box.slice(axis, box.lo[axis], middle), chunk);
      return sweep(box.slice(axis, middle, box.hi[axis]), chunk);
    }
    launch(box, blocks, {size[0]});
  }
};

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
      const Bound kernel = bound(executable_.stage(instance.stage), instance.step);
      for (const Box& region : stage.region)
        stage.series ? run_corners(kernel, instance, region & front.box)
                     : kernel.sweep(region & front.box, steps_.tiling.block[0]);
    }
  }

  void end_group() override {}

  Box large_values(const Boxes& searched, std::span<const Level* const> levels, double threshold) override {
    using kernels::Op, kernels::pointwise;
    std::vector bounds(6, std::numeric_limits<int>::lowest());
    const gpu::Memory found(device_, bounds);
    for (const Level* level : levels) {
      const Node code = kernels::neighbour(0), value = level->codes() ? level->codes()->decoded(code) : code;
      const Node is_small = pointwise(Op::less_equal, {pointwise(Op::abs, {value}), kernels::neighbour(1)});
      const DeviceKernel search =
          compiled(kernels::emit_device_search("kernel0", pointwise(Op::logical_not, {is_small}), arrays_of(*level)));
      Bound kernel{search, found, {&memory_of(*level), level->origin()}};
      kernel.add_uniforms(std::array{0.0, threshold});
      for (const Box& box : searched) kernel.launch_flat(box, {});
    }
    found.download(std::as_writable_bytes(std::span(bounds)));
    if (bounds[0] == std::numeric_limits<int>::lowest()) return {};
    return {{-bounds[0], -bounds[1], -bounds[2]}, {bounds[3], bounds[4], bounds[5]}};
  }

  void clear(const Level& level, const Box& box) override {
    const DeviceKernel zero = compiled(
        kernels::emit_device_sweep("kernel0", {{{0, kernels::literal(0)}}}, arrays_of(level), {}, device_.limits()));
    Bound{zero, faults_, {&memory_of(level), level.origin()}}.sweep(box);
  }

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
  const gpu::Memory& memory_of(const Level& level) const {
    return level.storage()->to_device(device_, op2::Access::read);
  }

  Bound bound(const DeviceKernel& kernel, int step) const {
    Bound result{kernel, faults_};
    for (const int array : kernel.sweep.arrays) {
      if (const Level* level = steps_.level(array, step)) {
        result.arrays.insert(result.arrays.end(), {&memory_of(*level), level->origin()});
      } else {
        result.arrays.insert(result.arrays.end(), {&steps_.workspace->line_on(device_, array),
                                                   std::int64_t{steps_.workspace->line(array)->origin}});
      }
    }
    std::vector<double> numbers = steps_.inputs.constants;
    for (std::size_t array = 0; array < numbers.size(); ++array) {
      if (program_.arguments[array].is(Symbol::Kind::time)) numbers[array] = steps_.time(step);
    }
    result.add_uniforms(numbers);
    return result;
  }

  void run_corners(const Bound& kernel, const Instance& instance, const Box& box) const {
    const Stage& stage = program_.stages[instance.stage];
    const DeviceCorners& corners = steps_.workspace->corners_on(device_, program_, instance.stage);
    const gpu::Memory& values =
        stage.samples() ? corners.record : stage.series->values.storage()->to_device(device_, op2::Access::read);
    kernel.launch(box, {1, 1, blocks_for(corners.groups, kernel.kernel.sweep.shape.size())},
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

  // A level, and one number.
  kernels::SweepArrays arrays_of(const Level& level) const {
    return {{{.packed_bits = level.codes() ? level.codes()->bits() : 0}, {.axes = 0}},
            {level.layout(), {}},
            program_.grid.state().real};
  }

  DeviceKernel compiled(const kernels::DeviceSweep& sweep) const {
    return {sweep, device_.function(sweep.text, "kernel0")};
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
