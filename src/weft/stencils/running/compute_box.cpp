#include <weft/stencils/running/compute_box.hpp>

#include <weft/base/communicator.hpp>

namespace weft::stencils {

ComputeBox::ComputeBox(const Steps& steps, Runner& runner) : steps_(steps), runner_(runner) {
  const Program& program = steps.executable->program();
  const GridState& grid = program.grid.state();
  // The grid's own halo may have grown since these steps were queued.
  reached_ = held_ = grid.box.grown(steps.executable->halo()) & grid.share(world().rank());
  // What earlier runs have left in spare levels and temporaries is no part of the wave.
  for (std::size_t k = 0; k < program.fields.size(); ++k) {
    if (!program.fields[k].is_written) continue;
    for (const Level& level : steps.inputs.rings[k]) levels_.push_back(&level);
    if (program.fields[k].needs_spare) runner.clear(*levels_.back(), held_);
  }
  for (int array = 0; array < std::ssize(program.arguments); ++array) {
    if (program.arguments[array].kind != Argument::Kind::grid_temporary) continue;
    runner.clear(*levels_.emplace_back(steps.workspace->level(array)), held_);
  }
  for (const Stage& stage : program.stages) {
    if (stage.series && !stage.samples()) box_ = box_ | stage.region.hull();
  }
  grow();
}

void ComputeBox::confine(std::span<Instance> instances) {
  reached_ = box_;
  for (Instance& instance : instances) {
    if (steps_.executable->program().stages[instance.stage].series) continue;
    instance.box = instance.box & box_.grown(instance.lag);
    reached_ = reached_ | box_.grown(instance.lag);
  }
}

void ComputeBox::grow() {
  const double threshold = *steps_.compute_box;
  Boxes shell = reached_ & held_;
  shell.remove(box_);
  const Box found = shell.empty() ? Box{} : runner_.large_values(shell, levels_, threshold);
  for (const Box& part : world().all_gather(found)) box_ = box_ | part;
  shell.remove(box_);
  for (const Box& part : threshold > 0 ? shell : Boxes()) {
    for (const Level* level : levels_) runner_.clear(*level, part);
  }
}

}  // namespace weft::stencils
