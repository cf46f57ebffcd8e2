#include <weft/stencils/running/steps.hpp>

#include <weft/base/communicator.hpp>
#include <weft/op2/timer.hpp>
#include <weft/stencils/running/compute_box.hpp>
#include <weft/stencils/running/halo_exchange.hpp>

#include <fmt/core.h>

namespace weft::stencils {
namespace {

namespace pointer = kernels::sweep_pointer;

/// One stage in one time step.
struct Instance {
  std::size_t stage;
  int step;
  std::vector<void*> pointers;
  std::vector<std::pair<const Level*, Shift>> reads{};  // of levels that change, with their reach
  std::vector<const Level*> writes{};
  std::vector<double> samples{};
  Box box{};
  Shift lag{};
};

LoopTiming timing_of(const Steps& steps) {
  if (!op2::is_timing() || steps.is_trial) return {};
  const Program& program = steps.executable->program();
  const double points = static_cast<double>(program.grid.state().owned().volume()) * steps.count;
  double bytes = 0;
  for (std::size_t k = 0; k < program.fields.size(); ++k) {
    const Field& field = *program.fields[k].field;
    bytes += points * steps.inputs.rings[k][0].value_bytes() *
             (std::max(field.time_order, 1) + (program.fields[k].is_written ? 1 : 0));
  }
  return {.name = fmt::format("{}, {} flops", steps.name, program.flops),
          .calls = steps.count,
          .flops = points * program.flops,
          .bytes = bytes};
}

// Whether some steps start from the levels that others end with.
bool has_same_levels(const Steps& steps, const Steps& more) {
  for (std::size_t k = 0; k < steps.inputs.rings.size(); ++k) {
    const std::vector<Level>& ring = steps.inputs.rings[k];
    const std::size_t turns = steps.executable->program().fields[k].advances ? steps.count : 0;
    for (std::size_t age = 0; age < ring.size(); ++age) {
      if (ring[age].storage() != more.inputs.rings[k][(age + turns) % ring.size()].storage()) return false;
    }
  }
  return true;
}

class Stepper {
 public:
  explicit Stepper(Steps& steps)
      : steps_(steps),
        executable_(*steps.executable),
        program_(executable_.program()),
        grid_(program_.grid.state()),
        workspace_(*steps.workspace),
        timer_(timing_of(steps)),
        exchange_(grid_),
        threads_(steps.tiling.threads) {
    for (Thread& thread : threads_) thread.scratch = Buffer(executable_.scratch_bytes());
  }

  void run() {
    exchange_steady_halos();
    workspace_.lift(executable_, steps_.inputs, steps_.tiling);
    steady_pointers_ = workspace_.steady_pointers(program_, steps_.inputs);
    std::ranges::fill(workspace_.faults, 0);
    if (steps_.compute_box) start_compute_box();
    // Groups of equal depth make better use of the cache than full ones and a remainder.
    for (int done = 0, groups = (steps_.count - 1) / steps_.tiling.depth + 1; groups > 0; --groups) {
      const int depth = (steps_.count - done - 1) / groups + 1;
      run_group(done, depth);
      done += depth;
    }
    if (steps_.is_trial) return;
    for (const Thread& thread : threads_) *steps_.points_computed += thread.points;
    sum_records();
    report_faults();
  }

 private:
  struct alignas(64) Thread {
    Buffer scratch;
    std::vector<void*> pointers;
    std::int64_t points = 0;
  };

  int time_index(int step) const { return steps_.first + program_.direction * step; }

  const Level* level_of(int array, int step) const {
    const Argument& argument = program_.arguments[array];
    if (argument.field < 0) return workspace_.level(array);
    const std::vector<Level>& ring = steps_.inputs.rings[argument.field];
    const auto size = static_cast<int>(ring.size());
    return &ring[(argument.age + size - (program_.fields[argument.field].advances ? step % size : 0)) % size];
  }

  static double* values_at(const Series& series, int time_index) {
    return series.values.storage()->data<double>() + static_cast<std::size_t>(time_index) * series.coordinates.size();
  }

  void exchange_steady_halos() {
    if (world().size() == 1) return;
    for (int array = 0; array < std::ssize(program_.arguments); ++array) {
      const Argument& argument = program_.arguments[array];
      if (argument.field >= 0 && program_.arrays[array].is_steady && argument.reach[grid_.split_axis()] > 0) {
        exchange_.start(*level_of(array, 0), argument.reach[grid_.split_axis()]);
      }
    }
    timer_.communicating([&] { exchange_.finish(); });
  }

  Instance instance_of(std::size_t number, int step, double* time) const {
    const Stage& stage = program_.stages[number];
    Instance instance{number, step, steady_pointers_};
    for (int array = 0; array < std::ssize(program_.arguments); ++array) {
      const Argument& argument = program_.arguments[array];
      void*& target = instance.pointers[pointer::first_array + array];
      if (argument.field >= 0) target = level_of(array, step)->address({});
      if (argument.is(Symbol::Kind::time)) target = time;
      if (argument.is(Symbol::Kind::series) && stage.series)
        target = values_at(*argument.symbol->series, time_index(step));
    }
    for (const auto& [array, reach] : executable_.reach(number)) {
      if (!program_.arrays[array].is_steady) instance.reads.emplace_back(level_of(array, step), reach);
    }
    for (const kernels::Assignment& store : stage.sweep.stores) {
      if (store.array >= 0) instance.writes.push_back(level_of(store.array, step));
    }
    instance.samples.resize(stage.samples() ? stage.corners.corners.size() : 0);
    instance.pointers[pointer::samples] = instance.samples.data();
    instance.pointers[pointer::rows] = const_cast<std::int32_t*>(stage.corners.rows.data());
    instance.pointers[pointer::corners] = const_cast<kernels::Corner*>(stage.corners.corners.data());
    instance.box = stage.region.hull() & grid_.share(world().rank());
    return instance;
  }

  // What was there before the group counts as written without a lag. So a lag is also how far the values of other
  // ranks, or those that are not zero, can have come.
  static void set_lags(std::vector<Instance>& instances) {
    struct Use {
      Shift written{}, read{};
    };
    std::map<const Level*, Use> uses;
    for (Instance& instance : instances) {
      Shift& lag = instance.lag;
      for (auto& [level, reach] : instance.reads) {
        lag = kernels::larger(lag, kernels::plus(uses[level].written, in_vectors(reach)));
      }
      for (const Level* level : instance.writes)
        lag = kernels::larger(lag, kernels::larger(uses[level].written, uses[level].read));
      for (const auto& [level, reach] : instance.reads)
        uses[level].read = kernels::larger(uses[level].read, kernels::plus(lag, in_vectors(reach)));
      for (const Level* level : instance.writes) uses[level].written = lag;
    }
  }

  static Shift in_vectors(const Shift& reach) { return {reach[0], reach[1], in_whole_vectors(reach[2])}; }

  void run_group(int first, int depth) {
    std::vector<double> times(depth);
    std::vector<Instance> instances;
    for (int step = first; step < first + depth; ++step) {
      times[step - first] = time_index(step) * steps_.inputs.dt;
      for (std::size_t k = 0; k < program_.stages.size(); ++k) {
        const Stage& stage = program_.stages[k];
        if (step < stage.steps && !(stage.series && steps_.is_trial))
          instances.push_back(instance_of(k, step, &times[step - first]));
      }
    }
    if (instances.empty()) return;
    set_lags(instances);
    Box reached = active_;
    for (Instance& instance : instances) {
      if (!steps_.compute_box || program_.stages[instance.stage].series) continue;
      instance.box = instance.box & active_.grown(instance.lag);
      reached = reached | active_.grown(instance.lag);
    }

    // Whatever needs no other rank's values runs as one wavefront. The rest follows stage by stage.
    start_exchange(instances[0]);
    std::vector<Front> fronts;
    fronts.reserve(instances.size());
    for (const Instance& instance : instances)
      fronts.push_back({core(instance.box, instance.lag[grid_.split_axis()]), instance.lag});
    run_wavefront(fronts, steps_.tiling,
                  [&](std::size_t k, const Box& part, int thread) { visit(instances[k], part, thread); });
    for (std::size_t k = 0; world().size() > 1 && k < instances.size(); ++k) {
      if (k > 0) start_exchange(instances[k]);
      run_border(instances[k]);
    }
    for (const Instance& instance : instances) record(instance);
    if (steps_.compute_box) grow_compute_box(reached);
  }

  void visit(const Instance& instance, const Box& box, int number) {
    Thread& thread = threads_[number];
    thread.pointers = instance.pointers;
    const Stage& stage = program_.stages[instance.stage];
    for (const Box& region : stage.region) {
      const Box part = region & box;
      if (part.empty()) continue;
      executable_.run_stage(instance.stage, part, thread.pointers, thread.scratch.data());
      thread.points += stage.series ? 0 : part.volume();
    }
  }

  // The part of a box that is at least some way from the other ranks.
  Box core(const Box& box, int distance) const {
    const int axis = grid_.split_axis(), begin = grid_.starts[world().rank()], end = grid_.starts[world().rank() + 1];
    return box.slice(axis, begin > 0 ? begin + distance : box.lo[axis],
                     end < grid_.starts.back() ? end - distance : box.hi[axis]);
  }

  void start_exchange(const Instance& instance) {
    if (world().size() == 1) return;
    for (const auto& [level, reach] : instance.reads) {
      int& current = current_widths_[level];
      if (reach[grid_.split_axis()] <= current) continue;
      current = reach[grid_.split_axis()];
      timer_.communicating([&] { exchange_.start(*level, current); });
    }
  }

  void run_border(const Instance& instance) {
    int width = 0;
    for (const auto& [level, reach] : instance.reads) width = std::max(width, reach[grid_.split_axis()]);
    const auto run_between = [&](int near, int far) {
      Boxes parts = near > 0 ? core(instance.box, near) : instance.box;
      parts.remove(core(instance.box, far));
      for (const Box& box : parts) {
        const Front front{box};
        run_wavefront({&front, 1}, steps_.tiling,
                      [&](std::size_t, const Box& part, int thread) { visit(instance, part, thread); });
      }
    };
    run_between(width, instance.lag[grid_.split_axis()]);
    timer_.communicating([&] { exchange_.finish(); });
    run_between(0, width);
    for (const Level* level : instance.writes) current_widths_[level] = 0;
  }

  // The corners of a point are added up here, in one order, whichever threads have computed them.
  void record(const Instance& instance) const {
    const Stage& stage = program_.stages[instance.stage];
    if (!stage.samples()) return;
    double* values = values_at(*stage.series, time_index(instance.step));
    std::fill_n(values, stage.series->coordinates.size(), 0.0);
    for (std::size_t k = 0; k < instance.samples.size(); ++k)
      values[stage.corners.corners[k].point] += instance.samples[k];
  }

  void sum_records() const {
    for (const Stage& stage : program_.stages) {
      if (world().size() == 1 || !stage.samples()) continue;
      const auto points = static_cast<int>(stage.series->coordinates.size());
      const int earliest = std::min(time_index(0), time_index(steps_.count - 1)),
                most = std::max(1, (1 << 24) / points);
      for (int done = 0; done < steps_.count; done += most) {
        MPI_Allreduce(MPI_IN_PLACE, values_at(*stage.series, earliest + done),
                      std::min(most, steps_.count - done) * points, MPI_DOUBLE, MPI_SUM, world().handle());
      }
    }
  }

  void report_faults() const {
    for (std::size_t array = 0; array < program_.arrays.size(); ++array) {
      if (program_.arrays[array].packed_bits == 0 || !world().any(workspace_.faults[array] != 0)) continue;
      const Field& field = *program_.fields[program_.arguments[array].field].field;
      for (std::size_t k = 0; k < program_.fields.size(); ++k) {
        if (!program_.fields[k].is_written) continue;
        for (const Level& level : steps_.inputs.rings[k])
          level.storage()->mark_lost("a value was out of its packed range");
      }
      field.codes->refuse(field.name);
    }
  }

  // The grid's own halo may have grown since these steps were queued.
  Box held_points() const { return grid_.box.grown(executable_.halo()) & grid_.share(world().rank()); }

  void start_compute_box() {
    // What earlier runs have left in spare levels and temporaries is no part of the wave.
    for (std::size_t k = 0; k < program_.fields.size(); ++k) {
      if (program_.fields[k].needs_spare) steps_.inputs.rings[k].back().clear(held_points());
    }
    for (int array = 0; array < std::ssize(program_.arguments); ++array) {
      if (program_.arguments[array].kind == Argument::Kind::grid_temporary)
        workspace_.level(array)->clear(held_points());
    }
    for (const Stage& stage : program_.stages) {
      if (stage.series && !stage.samples()) active_ = active_ | stage.region.hull();
    }
    grow_compute_box(held_points());
  }

  void grow_compute_box(const Box& searched) {
    std::vector<const Level*> levels;
    for (std::size_t k = 0; k < program_.fields.size(); ++k) {
      if (!program_.fields[k].is_written) continue;
      for (const Level& level : steps_.inputs.rings[k]) levels.push_back(&level);
    }
    for (int array = 0; array < std::ssize(program_.arguments); ++array) {
      if (program_.arguments[array].kind == Argument::Kind::grid_temporary) levels.push_back(workspace_.level(array));
    }
    active_ = grown_compute_box(active_, searched & held_points(), levels, *steps_.compute_box);
    current_widths_.clear();
  }

  Steps& steps_;
  const Executable& executable_;
  const Program& program_;
  const GridState& grid_;
  Workspace& workspace_;
  op2::Timer timer_;
  HaloExchange exchange_;
  std::vector<Thread> threads_;
  std::vector<void*> steady_pointers_;
  std::map<const Level*, int> current_widths_;  // of halos
  Box active_;
};

}  // namespace

void Steps::run() { Stepper(*this).run(); }

bool Steps::absorb(const Job& next) {
  const auto* more = dynamic_cast<const Steps*>(&next);
  const bool follows = more != nullptr && more->executable == executable && more->tiling == tiling &&
                       more->first == first + count * executable->program().direction && count < 1 << 30 &&
                       more->inputs.dt == inputs.dt && more->inputs.states == inputs.states &&
                       has_same_levels(*this, *more);
  if (follows) count += more->count;
  return follows;
}

}  // namespace weft::stencils
