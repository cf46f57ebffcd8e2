#pragma once

#include <weft/op2/loop.hpp>
#include <weft/stencils/running/executable.hpp>
#include <weft/stencils/running/workspace.hpp>

namespace weft::stencils {

/// Some time steps of an operator.
struct Steps : op2::Job {
  std::string name;
  std::shared_ptr<const Executable> executable;
  std::shared_ptr<Workspace> workspace;
  std::shared_ptr<std::int64_t> points_computed;
  Tiling tiling;
  Inputs inputs;
  std::optional<double> compute_box;
  int first = 0, count = 0;  ///< from the first, they go in the program's direction
  bool resumes = false;      ///< whether they go on from the last run, with all that it wrote unchanged
  bool is_trial = false;     ///< which leaves sources and receivers out, and ignores faults

  /// Steps count from 0 here, and time indices as the user does.
  int time_index(int step) const { return first + executable->program().direction * step; }
  int earliest() const { return std::min(time_index(0), time_index(count - 1)); }
  double time(int step) const { return time_index(step) * inputs.dt; }

  /// What an array stands for in a step, or null if that is no level.
  const Level* level(int array, int step) const;

  /// The fields and series.
  std::vector<op2::Arg> arguments() const;

  void run() override;
  bool absorb(const Job& next) override;
};

}  // namespace weft::stencils
