#include <weft/stencils/running/steps.hpp>

#include <weft/base/communicator.hpp>
#include <weft/op2/timer.hpp>
#include <weft/stencils/running/compute_box.hpp>
#include <weft/stencils/running/halo_exchange.hpp>

#include <fmt/format.h>

namespace weft::stencils {
namespace {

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
        timer_(timing_of(steps)),
        runner_(executable_.runner(steps)),
        exchange_(grid_, executable_.device()) {}

  void run() {
    exchange_steady_halos();
    steps_.workspace->lift(program_, steps_.inputs, *runner_);
    if (steps_.compute_box) compute_box_.emplace(steps_, *runner_);
    for (int done = 0; done < steps_.count;) {
      const int left = compute_box_ ? compute_box_->steps_at_once(steps_.count - done) : steps_.count - done;
      // Groups of equal depth make better use of the cache than full ones and a remainder.
      const int groups = (left - 1) / steps_.tiling.depth + 1, depth = (left - 1) / groups + 1;
      run_group(done, depth);
      done += depth;
    }
    const std::vector<int> faults = runner_->finish();
    if (steps_.is_trial) return;
    *steps_.points_computed += points_;
    sum_records();
    report(faults);
  }

 private:
  void exchange_steady_halos() {
    if (world().size() == 1) return;
    for (int array = 0; array < std::ssize(program_.arguments); ++array) {
      const Argument& argument = program_.arguments[array];
      if (argument.field >= 0 && program_.arrays[array].is_steady && argument.reach[grid_.split_axis()] > 0) {
        exchange_.start(*steps_.level(array, 0), argument.reach[grid_.split_axis()]);
      }
    }
    timer_.communicating([&] { exchange_.finish(); });
  }

  Instance instance_of(std::size_t number, int step) const {
    const Stage& stage = program_.stages[number];
    Instance instance{number, step};
    for (const auto& [array, reach] : executable_.reach(number)) {
      if (!program_.arrays[array].is_steady) instance.reads.emplace_back(steps_.level(array, step), reach);
    }
    for (const kernels::Assignment& store : stage.sweep.stores) {
      if (store.array >= 0) instance.writes.push_back(steps_.level(store.array, step));
    }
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
    std::vector<Instance> instances;
    for (int step = first; step < first + depth; ++step) {
      for (std::size_t k = 0; k < program_.stages.size(); ++k) {
        const Stage& stage = program_.stages[k];
        if (step < stage.steps && !(stage.series && steps_.is_trial)) instances.push_back(instance_of(k, step));
      }
    }
    if (instances.empty()) return;
    set_lags(instances);
    if (compute_box_) compute_box_->confine(instances);
    count_points(instances);
    runner_->start_group(instances);

    // Whatever needs no other rank's values runs as one wavefront. The rest follows stage by stage.
    start_exchange(instances[0]);
    std::vector<Front> fronts;
    fronts.reserve(instances.size());
    for (const Instance& instance : instances)
      fronts.push_back({core(instance.box, instance.lag[grid_.split_axis()]), instance.lag});
    runner_->run(fronts, 0);
    for (std::size_t k = 0; world().size() > 1 && k < instances.size(); ++k) {
      if (k > 0) start_exchange(instances[k]);
      run_border(instances[k], k);
    }
    runner_->end_group();
    if (!compute_box_) return;
    compute_box_->advance(depth);
    current_widths_.clear();
  }

  void count_points(const std::vector<Instance>& instances) {
    for (const Instance& instance : instances) {
      const Stage& stage = program_.stages[instance.stage];
      for (const Box& region : stage.region) points_ += stage.series ? 0 : (region & instance.box).volume();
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

  void run_border(const Instance& instance, std::size_t number) {
    int width = 0;
    for (const auto& [level, reach] : instance.reads) width = std::max(width, reach[grid_.split_axis()]);
    const auto run_between = [&](int near, int far) {
      Boxes parts = near > 0 ? core(instance.box, near) : instance.box;
      parts.remove(core(instance.box, far));
      for (const Box& box : parts) {
        const Front front{box};
        runner_->run({&front, 1}, number);
      }
    };
    run_between(width, instance.lag[grid_.split_axis()]);
    timer_.communicating([&] { exchange_.finish(); });
    run_between(0, width);
    for (const Level* level : instance.writes) current_widths_[level] = 0;
  }

  void sum_records() const {
    for (const Stage& stage : program_.stages) {
      if (world().size() == 1 || !stage.samples()) continue;
      const auto points = static_cast<int>(stage.series->coordinates.size());
      const int most = std::max(1, (1 << 24) / points);
      for (int done = 0; done < steps_.count; done += most) {
        MPI_Allreduce(MPI_IN_PLACE, stage.series->values_at(steps_.earliest() + done),
                      std::min(most, steps_.count - done) * points, MPI_DOUBLE, MPI_SUM, world().handle());
      }
    }
  }

  void report(const std::vector<int>& faults) const {
    for (std::size_t array = 0; array < program_.arrays.size(); ++array) {
      if (program_.arrays[array].packed_bits == 0 || !world().any(faults[array] != 0)) continue;
      const Field& field = *program_.fields[program_.arguments[array].field].field;
      for (std::size_t k = 0; k < program_.fields.size(); ++k) {
        if (!program_.fields[k].is_written) continue;
        for (const Level& level : steps_.inputs.rings[k])
          level.storage()->mark_lost("a value was out of its packed range");
      }
      field.codes->refuse(field.name);
    }
  }

  Steps& steps_;
  const Executable& executable_;
  const Program& program_;
  const GridState& grid_;
  op2::Timer timer_;
  std::unique_ptr<Runner> runner_;
  HaloExchange exchange_;
  std::optional<ComputeBox> compute_box_;
  std::map<const Level*, int> current_widths_;  // of halos
  std::int64_t points_ = 0;
};

}  // namespace

const Level* Steps::level(int array, int step) const {
  const Program& program = executable->program();
  const Argument& argument = program.arguments[array];
  if (argument.field < 0) return workspace->level(array);
  const std::vector<Level>& ring = inputs.rings[argument.field];
  const auto size = static_cast<int>(ring.size());
  return &ring[(argument.age + size - (program.fields[argument.field].advances ? step % size : 0)) % size];
}

std::vector<op2::Arg> Steps::arguments() const {
  using op2::Access;
  const Program& program = executable->program();
  std::vector<op2::Arg> args;
  for (std::size_t k = 0; k < program.fields.size(); ++k) {
    for (const Level& level : inputs.rings[k])
      args.push_back({program.fields[k].is_written ? Access::rw : Access::read, level.storage()});
  }
  for (const Stage& stage : program.stages) {
    if (stage.series) args.push_back({stage.samples() ? Access::rw : Access::read, stage.series->values.storage()});
  }
  return args;
}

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
