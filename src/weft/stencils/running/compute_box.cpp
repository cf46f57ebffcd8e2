#include <weft/stencils/running/compute_box.hpp>

#include <weft/base/communicator.hpp>

namespace weft::stencils {
namespace {
constexpr int steps_between_drops = 8;
}

ComputeBox::ComputeBox(const Steps& steps, Runner& runner)
    : steps_(steps), runner_(runner), wave_(steps.workspace->wave) {
  const Program& program = steps.executable->program();
  const GridState& grid = program.grid.state();
  // The grid's own halo may have grown since these steps were queued.
  held_ = grid.box.grown(steps.executable->halo()) & grid.share(world().rank());
  // What earlier runs have left in spare levels and temporaries is no part of a new wave.
  for (std::size_t k = 0; k < program.fields.size(); ++k) {
    if (!program.fields[k].is_written) continue;
    for (const Level& level : steps.inputs.rings[k]) levels_.push_back(&level);
    if (program.fields[k].needs_spare && !steps.resumes) runner.clear(*levels_.back(), held_);
  }
  for (int array = 0; array < std::ssize(program.arguments); ++array) {
    if (program.arguments[array].kind != Argument::Kind::grid_temporary) continue;
    levels_.push_back(steps.workspace->level(array));
    if (!steps.resumes) runner.clear(*levels_.back(), held_);
  }
  if (steps.resumes) return;
  wave_ = {};
  for (const Stage& stage : program.stages) {
    if (stage.series && !stage.samples()) wave_.large = wave_.large | stage.region.hull();
  }
  reached_ = held_;
  drop_small_values();
}

int ComputeBox::steps_at_once(int wanted) const {
  if (*steps_.compute_box == 0) return wanted;
  return std::min(wanted, steps_between_drops - static_cast<int>(wave_.steps % steps_between_drops));
}

void ComputeBox::confine(std::span<Instance> instances) {
  reached_ = wave_.nonzero;
  for (Instance& instance : instances) {
    if (steps_.executable->program().stages[instance.stage].series) continue;
    instance.box = instance.box & wave_.nonzero.grown(instance.lag);
    reached_ = reached_ | wave_.nonzero.grown(instance.lag);
  }
}

void ComputeBox::advance(int steps) {
  wave_.steps += steps;
  if (*steps_.compute_box > 0 && wave_.steps % steps_between_drops == 0) return drop_small_values();
  wave_.nonzero = grown(wave_.nonzero, 0);
}

Boxes ComputeBox::reached_outside(const Box& box) const {
  Boxes shell = reached_ & held_;
  shell.remove(box);
  return shell;
}

// The box with all values that are above a threshold.
Box ComputeBox::grown(Box box, double threshold) const {
  const Boxes shell = reached_outside(box);
  const Box found = shell.empty() ? Box{} : runner_.large_values(shell, levels_, threshold);
  for (const Box& part : world().all_gather(found)) box = box | part;
  return box;
}

void ComputeBox::drop_small_values() {
  wave_.nonzero = wave_.large = grown(wave_.large, *steps_.compute_box);
  for (const Box& part : *steps_.compute_box > 0 ? reached_outside(wave_.large) : Boxes()) {
    for (const Level* level : levels_) runner_.clear(*level, part);
  }
}

}  // namespace weft::stencils
