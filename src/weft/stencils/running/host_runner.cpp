#include <weft/base/threads.hpp>
#include <weft/stencils/running/host_executable.hpp>
#include <weft/stencils/running/runner.hpp>

#include <cmath>

namespace weft::stencils {
namespace {

namespace pointer = kernels::sweep_pointer;

Box large_values_in(const Box& plane, const Level& level, double threshold, std::vector<double>& values) {
  const auto is_large = [&](double value) { return !(std::abs(value) <= threshold); };
  values.resize(plane.volume());
  level.read(plane, values);
  Box found;
  const int length = plane.extents()[2];
  for (int y = plane.lo[1]; y < plane.hi[1]; ++y) {
    const auto row = std::span(values).subspan(static_cast<std::size_t>(y - plane.lo[1]) * length, length);
    const auto first = static_cast<int>(std::ranges::find_if(row, is_large) - row.begin());
    if (first == length) continue;
    const auto end = static_cast<int>(row.rend() - std::find_if(row.rbegin(), row.rend(), is_large));
    found = found | plane.slice(1, y, y + 1).slice(2, plane.lo[2] + first, plane.lo[2] + end);
  }
  return found;
}

class HostRunner : public Runner {
 public:
  HostRunner(const HostExecutable& executable, Steps& steps)
      : executable_(executable),
        program_(executable.program()),
        steps_(steps),
        threads_(steps.tiling.threads),
        faults_(program_.arrays.size()) {
    for (const op2::Arg& argument : steps.arguments()) argument.storage->to_host(argument.access);
    for (Thread& thread : threads_) thread.scratch = Buffer(executable.scratch_bytes());
  }

  void run_invariant(std::size_t invariant, const Box& box) override {
    for (Thread& thread : threads_) thread.pointers = pointers_in(0);
    const Front front{box};
    run_wavefront({&front, 1}, steps_.tiling, [&](std::size_t, const Box& part, int thread) {
      executable_.run_invariant(invariant, part, threads_[thread].pointers);
    });
  }

  void start_group(std::span<const Instance> instances) override {
    instances_ = instances;
    bindings_.resize(instances.size());
    for (std::size_t k = 0; k < instances.size(); ++k) bind(instances[k], bindings_[k]);
  }

  void run(std::span<const Front> fronts, std::size_t first) override {
    run_wavefront(fronts, steps_.tiling, [&](std::size_t k, const Box& box, int number) {
      Thread& thread = threads_[number];
      thread.pointers = bindings_[first + k].pointers;
      const std::size_t stage = instances_[first + k].stage;
      for (const Box& region : program_.stages[stage].region) {
        const Box part = region & box;
        if (!part.empty()) executable_.run_stage(stage, part, thread.pointers, thread.scratch.data());
      }
    });
  }

  // The corners of a point are added up here, in one order, whichever threads have computed them.
  void end_group() override {
    for (std::size_t number = 0; number < instances_.size(); ++number) {
      const Stage& stage = program_.stages[instances_[number].stage];
      if (!stage.samples()) continue;
      double* values = stage.series->values_at(steps_.time_index(instances_[number].step));
      std::fill_n(values, stage.series->coordinates.size(), 0.0);
      const std::vector<double>& samples = bindings_[number].samples;
      for (std::size_t k = 0; k < samples.size(); ++k) values[stage.corners.corners[k].point] += samples[k];
    }
  }

  Box large_values(const Boxes& searched, std::span<const Level* const> levels, double threshold) override {
    std::vector<Box> found(threading().threads);
    const auto threads = static_cast<int>(found.size());
    on_threads(threads, [&](int thread) {
      std::vector<double> values;
      for (const Box& part : searched) {
        for (int x = part.lo[0] + thread; x < part.hi[0]; x += threads) {
          for (const Level* level : levels)
            found[thread] = found[thread] | large_values_in(part.slice(0, x, x + 1), *level, threshold, values);
        }
      }
    });
    Box all;
    for (const Box& part : found) all = all | part;
    return all;
  }

  void clear(const Level& level, const Box& box) override { level.clear(box); }

  std::vector<int> finish() override { return faults_; }

 private:
  struct alignas(64) Thread {
    Buffer scratch;
    std::vector<void*> pointers;
  };
  struct Binding {
    std::vector<void*> pointers;
    std::vector<double> samples;
    double time = 0;
  };

  std::vector<void*> pointers_in(int step) {
    std::vector<void*> pointers(pointer::first_array + program_.arrays.size());
    pointers[pointer::faults] = faults_.data();
    for (int array = 0; array < std::ssize(program_.arrays); ++array) {
      void*& target = pointers[pointer::first_array + array];
      if (const Level* level = steps_.level(array, step)) {
        target = level->address({});
      } else if (const Workspace::Line* line = steps_.workspace->line(array)) {
        target = line->rounded.data() + line->origin * byte_size(program_.grid.state().real);
      } else {
        target = &steps_.inputs.constants[array];
      }
    }
    return pointers;
  }

  void bind(const Instance& instance, Binding& binding) {
    const Stage& stage = program_.stages[instance.stage];
    binding.pointers = pointers_in(instance.step);
    binding.time = steps_.time(instance.step);
    for (int array = 0; array < std::ssize(program_.arguments); ++array) {
      const Argument& argument = program_.arguments[array];
      void*& target = binding.pointers[pointer::first_array + array];
      if (argument.is(Symbol::Kind::time)) target = &binding.time;
      if (argument.is(Symbol::Kind::series) && stage.series)
        target = argument.symbol->series->values_at(steps_.time_index(instance.step));
    }
    binding.samples.assign(stage.samples() ? stage.corners.corners.size() : 0, 0);
    binding.pointers[pointer::samples] = binding.samples.data();
    binding.pointers[pointer::rows] = const_cast<std::int32_t*>(stage.corners.rows.data());
    binding.pointers[pointer::corners] = const_cast<kernels::Corner*>(stage.corners.corners.data());
  }

  const HostExecutable& executable_;
  const Program& program_;
  Steps& steps_;
  std::vector<Thread> threads_;
  std::vector<int> faults_;
  std::span<const Instance> instances_;
  std::vector<Binding> bindings_;  // for each of them
};

}  // namespace

std::unique_ptr<Runner> HostExecutable::runner(Steps& steps) const {
  return std::make_unique<HostRunner>(*this, steps);
}

}  // namespace weft::stencils
