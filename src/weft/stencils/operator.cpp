#include <weft/stencils/operator.hpp>

#include <weft/base/fail.hpp>
#include <weft/base/recent_cache.hpp>
#include <weft/op2/chains/queue.hpp>
#include <weft/op2/offload/current_device.hpp>
#include <weft/op2/scheduling.hpp>
#include <weft/stencils/running/steps.hpp>
#include <weft/stencils/running/tuner.hpp>

#include <cmath>

namespace weft::stencils {
namespace {

using op2::Access;

std::shared_ptr<const Program> lowered(const std::vector<Eq>& equations, const OperatorOptions& options) {
  Program program = discretise(equations);
  check(options.schedule, program.grid.state());
  place_time_levels(program);
  optimise(program, options);
  Shift& halo = program.grid.state().halo;
  halo = kernels::larger(halo, program.halo);
  return std::make_shared<const Program>(std::move(program));
}

Inputs present_inputs(const Program& program, double dt) {
  Inputs inputs{{}, std::vector<double>(program.arrays.size()), dt, std::vector<std::string>(program.arrays.size())};
  inputs.rings.reserve(program.fields.size());
  for (const FieldUse& use : program.fields) inputs.rings.push_back(use.field->ring(use.needs_spare));
  for (std::size_t array = 0; array < program.arguments.size(); ++array) {
    const Argument& argument = program.arguments[array];
    if (argument.is(Symbol::Kind::constant)) inputs.constants[array] = *argument.symbol->constant;
    if (argument.is(Symbol::Kind::dt)) inputs.constants[array] = dt;
    inputs.states[array] = key_of(inputs.constants[array]);
    if (argument.field < 0 || !program.arrays[array].is_steady) continue;
    const Level& level = inputs.rings[argument.field][argument.age];
    inputs.states[array] = key_of(level.serial(), level.storage()->version());
  }
  return inputs;
}

// Something that changes whenever the values of a field that the program writes may have.
std::string written_state(const Program& program) {
  std::string state;
  for (const FieldUse& use : program.fields) {
    if (!use.is_written) continue;
    for (const Level& level : use.field->ring(use.needs_spare))
      state += key_of(level.serial(), level.storage()->version());
  }
  return state;
}

// Steps take the older levels of a function to lie behind them, and would just go on the way that it has come.
void check_order_of_levels(const Program& program, const std::string& name) {
  if (std::ranges::none_of(program.fields, &FieldUse::advances)) return;
  for (const Argument& argument : program.arguments) {
    if (argument.age < 1 || argument.symbol->field->direction != -program.direction) continue;
    fail("'{}' steps the other way in time than '{}' has, whose levels must first be set afresh, or in reverse order",
         name, argument.symbol->field->name);
  }
}

}  // namespace

struct Operator::State {
  OperatorOptions options;
  Optimisation level;
  std::shared_ptr<const Program> program;
  std::optional<int> next_step{};
  std::optional<std::string> last_written{};  // with a compute box: the state in which the last run left its fields
  std::optional<Plan> plan{};
  Resources resources{};  // that the plan was made for
  std::shared_ptr<const Executable> executable{};
  int devices = 0;  // that it was made for
  std::shared_ptr<Workspace> workspace{};
  std::shared_ptr<std::int64_t> points_computed = std::make_shared<std::int64_t>();

  std::optional<int> last_sparse_step() const {
    std::optional<int> last;
    for (const Stage& stage : program->stages) {
      if (stage.series) last = std::min(last.value_or(stage.series->steps()), stage.series->steps() - 1);
    }
    return last;
  }

  // The earliest step and the latest.
  std::pair<std::int64_t, std::int64_t> range_of(const ApplyOptions& run) const {
    const bool is_forward = program->direction > 0;
    const int earliest = run.time_m.value_or(is_forward ? next_step.value_or(0) : 0);
    std::optional<int> latest = run.time_M;
    if (!latest && !is_forward) latest = next_step;
    if (!latest) latest = last_sparse_step();
    if (!latest && program->has_time()) fail("'{}' needs a number of steps, or time_M", options.name);
    if (!run.time_m && !run.time_M && latest && *latest < earliest) {
      fail("'{}' has taken all its steps; give time_m and time_M to take them again", options.name);
    }
    return {earliest, latest.value_or(earliest)};
  }

  void check_run(std::int64_t earliest, std::int64_t latest, const ApplyOptions& run) const {
    constexpr std::int64_t most = 1'000'000'000;
    if (latest + 1 < earliest || std::max(-earliest, latest) > most)
      fail("'{}' cannot take the steps from {} to {}", options.name, earliest, latest);
    for (const Stage& stage : program->stages) {
      if (!stage.series || latest < earliest || (earliest >= 0 && latest < stage.series->steps())) continue;
      fail("'{}' is asked for the steps from {} to {}, but '{}' has those from 0 to {}", options.name, earliest, latest,
           stage.series->name, stage.series->steps() - 1);
    }
    if (!run.dt && (program->uses(Symbol::Kind::dt) || program->uses(Symbol::Kind::time)))
      fail("'{}' needs dt", options.name);
    if (run.dt && !(std::isfinite(*run.dt) && *run.dt > 0)) fail("dt must be positive, not {}", *run.dt);
    if (run.snapshots && (run.snapshots->every < 1 || run.snapshots->of.empty())) {
      fail("snapshots need at least one function, and at least one step from each to the next");
    }
  }

  // Another operator or function may have widened the grid's halo since the last run, or the device have changed.
  void prepare(Steps& steps) {
    const bool is_stale =
        !executable || executable->halo() != program->grid.state().halo || devices != op2::device_assignment();
    if (is_stale) workspace = std::make_shared<Workspace>(*program);
    steps.workspace = workspace;
    if (const Resources present = common_resources(); is_stale || present != resources) {
      Plan chosen = modelled_plan(*program, options, level, present);
      if (is_stale || !executable->serves(chosen)) executable = Executable::make(program, options.temporaries, chosen);
      devices = op2::device_assignment();
      if (options.autotune) {
        steps.executable = executable;
        chosen = tuned_plan(chosen, steps, program, options, present);
        if (!executable->serves(chosen)) executable = Executable::make(program, options.temporaries, chosen);
      }
      if (is_stale || options.autotune) last_written.reset();  // trials use the workspace
      plan = chosen;
      resources = present;
    }
    steps.executable = executable;
    steps.tiling = plan->tiling;
  }

  void queue(int first, int count, double dt) {
    const auto steps = std::make_shared<Steps>();
    steps->name = options.name;
    steps->points_computed = points_computed;
    steps->first = first;
    steps->count = count;
    steps->compute_box = options.compute_box;
    steps->inputs = present_inputs(*program, dt);
    prepare(*steps);
    steps->resumes = options.compute_box && last_written == written_state(*program);
    std::vector<op2::Arg> args = steps->arguments();
    const op2::Set rows = *args[0].storage->set();
    op2::launch({options.name, rows, std::move(args), steps});
    next_step = first + program->direction * count;
    for (const FieldUse& use : program->fields) {
      if (use.advances) use.field->advance(count, use.needs_spare);
      if (use.is_written) use.field->direction = use.advances ? program->direction : 0;
    }
    if (options.compute_box) last_written = written_state(*program);
    // So that the error for a value out of range comes from this call.
    for (const FieldUse& use : program->fields) {
      if (use.is_written && use.field->codes) op2::complete_for(*use.field->ring(false)[0].storage(), Access::read);
    }
  }
};

Operator::Operator(const std::vector<Eq>& equations, const OperatorOptions& options)
    : state_(std::make_shared<State>(options, resolve_optimisation(options.opt), lowered(equations, options))) {}

void Operator::apply(const ApplyOptions& options) const {
  const auto [earliest, latest] = state_->range_of(options);
  state_->check_run(earliest, latest, options);
  check_order_of_levels(*state_->program, state_->options.name);
  const int direction = state_->program->direction;
  const double dt = options.dt.value_or(1);
  auto step = static_cast<int>(direction > 0 ? earliest : latest);
  for (auto left = static_cast<int>(latest - earliest + 1); left > 0;) {
    const int every = options.snapshots ? options.snapshots->every : 0;
    const int count = every == 0 ? left : std::min(left, every - ((direction * step) % every + every) % every);
    state_->queue(step, count, dt);
    step += direction * count;
    left -= count;
    if (every != 0 && step % every == 0) options.snapshots->to.write(options.snapshots->of, step, step * dt);
  }
  if (options.snapshots) options.snapshots->to.flush();
}

void Operator::apply(int steps, std::optional<double> dt) const {
  if (steps < 0 || steps > 1'000'000'000) fail("'{}' cannot take {} steps", state_->options.name, steps);
  if (state_->program->direction > 0) {
    const int first = state_->next_step.value_or(0);
    return apply({first, first + steps - 1, dt});
  }
  const int first = state_->next_step.value_or(state_->last_sparse_step().value_or(steps - 1));
  apply({first - steps + 1, first, dt});
}

std::int64_t Operator::flops_per_point() const { return state_->program->flops; }

Schedule Operator::schedule() const {
  return state_->plan ? schedule_of(*state_->plan, state_->program->grid.state()) : state_->options.schedule;
}

std::string Operator::code() const { return state_->executable ? state_->executable->source() : ""; }

std::int64_t Operator::points_computed() const {
  op2::complete();
  return *state_->points_computed;
}

}  // namespace weft::stencils
