#include <weft/stencils/running/tuner.hpp>

#include <weft/base/communicator.hpp>
#include <weft/gpu/device.hpp>
#include <weft/kernels/jit/compiler.hpp>
#include <weft/kernels/jit/disk_cache.hpp>
#include <weft/stencils/running/device_plan.hpp>

#include <fmt/ranges.h>

#include <chrono>
#include <fstream>
#include <sstream>

namespace weft::stencils {
namespace {

constexpr int max_trials = 48, max_tuned_depth = 64;
constexpr double least_gain = 0.02;  // which timing noise seldom fakes twice

std::int64_t trials_so_far = 0;

// What the tuner varies, in the order in which it does.
std::vector<int*> knobs_of(Plan& plan) {
  auto& [tiling, unrolling, shape] = plan;
  if (plan.is_for_device())
    return {&tiling.block[0], &shape.threads[1], &shape.threads[2], &shape.threads[0], &shape.lanes};
  return {&unrolling.copies[0], &unrolling.copies[1], &unrolling.copies[2], &tiling.depth,   &tiling.block[1],
          &tiling.block[0],     &tiling.strip,        &tiling.block[2],     &unrolling.piece};
}

std::string text_of(Plan plan) {
  std::string text =
      fmt::format("{:d} {:d} {}", plan.unrolling.shuffles, plan.unrolling.prefetch, static_cast<int>(plan.shape.kind));
  for (const int* knob : knobs_of(plan)) text += fmt::format(" {}", *knob);
  return text;
}

Plan plan_of(const std::string& text, Plan plan) {
  std::istringstream numbers(text);
  int kind = 0;
  numbers >> plan.unrolling.shuffles >> plan.unrolling.prefetch >> kind;
  plan.shape.kind = static_cast<kernels::ThreadShape::Kind>(kind);
  for (int* knob : knobs_of(plan)) numbers >> *knob;
  return plan;
}

std::string processor_name() {
  std::ifstream description("/proc/cpuinfo");
  std::string name;
  for (std::string line; std::getline(description, line) && !line.empty();) {
    if (line.starts_with("model") || line.starts_with("cpu family") || line.starts_with("CPU part")) name += line;
  }
  return name;
}

class Tuner {
 public:
  Tuner(const Plan& start, Steps steps, std::shared_ptr<const Program> program, const OperatorOptions& options,
        const Resources& resources)
      : steps_(std::move(steps)),
        program_(std::move(program)),
        grid_(program_->grid.state()),
        options_(options),
        resources_(resources),
        best_(start),
        executables_{steps_.executable} {
    steps_.is_trial = true;
    steps_.compute_box.reset();
    for (std::size_t k = 0; k < program_->fields.size(); ++k) {
      const Field& field = *program_->fields[k].field;
      for (Level& level : steps_.inputs.rings[k]) {
        level.storage()->open(op2::Access::read, options.name);
        if (!program_->fields[k].is_written) continue;
        const Level copy(grid_, field.name, field.codes);
        copy.copy(grid_.owned(), level);
        level = copy;
      }
    }
  }

  /// Doubles or halves one number at a time, for as long as that gains.
  Plan search() {
    seconds_per_step(best_);
    least_ = seconds_per_step(best_);
    for (bool has_gained = true; has_gained;) {
      const Plan before = best_;
      for (std::size_t knob = 0; knob < knobs_of(best_).size(); ++knob) {
        if (!keep_turning(knob, true)) keep_turning(knob, false);
      }
      best_.is_for_device() ? try_other_blocks() : try_switches();
      has_gained = best_ != before;
    }
    return best_;
  }

 private:
  void try_switches() {
    Plan other = best_;
    other.unrolling.shuffles = !other.unrolling.shuffles;
    improves(other);
    other = best_;
    other.unrolling.prefetch = !other.unrolling.prefetch && grid_.dimension() == 3;
    improves(other);
  }

  // As many threads in another shape, and the model's choice for the other blocking.
  void try_other_blocks() {
    for (const int wider : {1, 2}) {
      Plan other = best_;
      other.shape.threads[wider] *= 2;
      other.shape.threads[3 - wider] /= 2;
      improves(other);
    }
    if (options_.schedule.device.blocking != Blocking::automatic) return;
    OperatorOptions options = options_;
    options.schedule.device.blocking = streams(best_) ? Blocking::solid : Blocking::streamed;
    improves(modelled_plan(*program_, options, Optimisation::advanced, resources_));
  }

  static bool streams(const Plan& plan) { return plan.shape.kind == kernels::ThreadShape::Kind::streamed; }

  bool keep_turning(std::size_t knob, bool up) {
    for (bool has_gained = false;; has_gained = true) {
      Plan plan = best_;
      int& value = *knobs_of(plan)[knob];
      if (&value == &plan.unrolling.piece && value == 0) value = std::min(plan.tiling.block[2], grid_.box.hi[2]);
      value = up ? 2 * value : value / 2;
      if (plan.unrolling.piece >= std::min(plan.tiling.block[2], grid_.box.hi[2])) plan.unrolling.piece = 0;
      // A block that ends in the middle of the rows that are computed at once would leave a slow remainder.
      for (int axis = 0; axis < 2 && value > 0; ++axis) {
        const int copies = plan.unrolling.copies[axis];
        plan.tiling.block[axis] = (plan.tiling.block[axis] + copies - 1) / copies * copies;
      }
      if (!improves(plan)) return has_gained;
    }
  }

  bool suits_device(const Plan& plan) const {
    constexpr int warp = 32;
    const kernels::ThreadShape& shape = plan.shape;
    const int chunk = plan.tiling.block[0], best_chunk = best_.tiling.block[0];
    const Shift cells{grid_.box.hi[0], grid_.box.hi[1], blocks_for(grid_.box.hi[2], std::max(shape.lanes, 1))};
    for (int axis = 0; axis < 3; ++axis) {
      if (shape.threads[axis] > best_.shape.threads[axis] && shape.threads[axis] >= 2 * cells[axis]) return false;
    }
    if (streams(plan) ? shape.threads[0] > 1 || chunk < 1 || (chunk > best_chunk && best_chunk >= cells[0])
                      : shape == best_.shape)
      return false;
    return shape.lanes >= 1 && shape.lanes <= most_lanes(grid_) && shape.size() <= resources_.block_threads &&
           shape.size() >= std::min(warp, best_.shape.size());
  }

  bool is_sensible(const Plan& plan) const {
    if (plan.is_for_device()) return suits_device(plan);
    const auto& [tiling, unrolling, shape] = plan;
    for (int axis = 0; axis < 3; ++axis) {
      const int length = grid_.box.hi[axis];
      if (tiling.block[axis] < unrolling.copies[axis] || unrolling.copies[axis] < 1 || unrolling.copies[axis] > length)
        return false;
      if (tiling.block[axis] > best_.tiling.block[axis] && best_.tiling.block[axis] >= length) return false;
    }
    if (tiling.strip > best_.tiling.strip && best_.tiling.strip * tiling.block[1] >= grid_.box.hi[1]) return false;
    const int deepest = program_->has_time() ? std::max(max_tuned_depth, best_.tiling.depth) : 1;
    return tiling.depth >= 1 && tiling.depth <= deepest && tiling.strip >= 1 && unrolling.copies[2] <= 4 &&
           Box{{}, unrolling.copies}.volume() <= 16 && (unrolling.piece == 0 || grid_.dimension() == 3);
  }

  bool improves(const Plan& wanted) {
    const Plan plan = overridden(wanted, options_.schedule, grid_);
    if (std::ssize(tried_) >= max_trials || plan == best_ || !is_sensible(plan) ||
        std::ranges::count(tried_, plan) != 0)
      return false;
    tried_.push_back(plan);
    const double to_beat = (1 - least_gain) * least_, first = seconds_per_step(plan);
    if (first >= to_beat) return false;
    // Something else may have slowed the best plan down when it was timed.
    least_ = std::min(least_, seconds_per_step(best_));
    if (first >= (1 - least_gain) * least_) return false;
    best_ = plan;
    least_ = first;
    return true;
  }

  double seconds_per_step(const Plan& plan) {
    ++trials_so_far;
    const auto known = std::ranges::find_if(executables_, [&](const auto& one) { return one->serves(plan); });
    const bool is_new = known == executables_.end();
    steps_.executable =
        is_new ? executables_.emplace_back(Executable::make(program_, options_.temporaries, plan)) : *known;
    steps_.tiling = plan.tiling;
    // A driver may finish compiling at the first launch.
    steps_.count = 1;
    if (is_new && plan.is_for_device()) steps_.run();
    // Small grids need many steps to be timed at all.
    const std::int64_t points = plan.is_for_device() ? 1'000'000'000 : 50'000'000;
    const auto groups = std::clamp<std::int64_t>(points / (grid_.box.volume() * plan.tiling.depth), 1, 8);
    steps_.count = plan.tiling.depth * static_cast<int>(groups);
    world().barrier();
    const auto start = std::chrono::steady_clock::now();
    steps_.run();
    return world().max(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count()) / steps_.count;
  }

  Steps steps_;
  std::shared_ptr<const Program> program_;
  const GridState& grid_;
  const OperatorOptions& options_;
  Resources resources_;
  Plan best_;
  double least_ = 0;
  std::vector<Plan> tried_;
  std::vector<std::shared_ptr<const Executable>> executables_;
};

}  // namespace

Plan tuned_plan(const Plan& modelled, const Steps& steps, const std::shared_ptr<const Program>& program,
                const OperatorOptions& options, const Resources& resources) {
  const gpu::Device* device = steps.executable->device();
  const Plan blank{.shape = {modelled.shape.kind, {}, 0}};
  const GridState& grid = program->grid.state();
  // What the schedule fixes shows as the numbers that it changes in a blank plan.
  const std::string problem = fmt::format(
      "{} {} {} {} {} {} {} {}\n{}", device != nullptr ? device->name() : processor_name(),
      static_cast<int>(options.schedule.device.blocking), fmt::join(grid.box.hi, " "), world().size(),
      modelled.tiling.threads, text_of(modelled), text_of(overridden(blank, options.schedule, grid)),
      options.schedule.shuffles.has_value() + 2 * options.schedule.prefetch.has_value(), steps.executable->source());
  std::optional<kernels::CacheEntry> entry;
  std::string text;
  world().fail_together([&] {
    if (world().rank() != 0) return;
    entry.emplace(device != nullptr ? std::vector<std::string>() : kernels::compiler_command(kernels::host_target()),
                  problem, ".schedule");
    text = entry->read().value_or("");
  });
  world().broadcast(text);
  if (!text.empty()) return plan_of(text, modelled);

  const Plan best = Tuner(modelled, steps, program, options, resources).search();
  world().fail_together([&] {
    if (entry) entry->write(text_of(best));
  });
  return best;
}

std::int64_t tuning_trials() { return trials_so_far; }

}  // namespace weft::stencils
