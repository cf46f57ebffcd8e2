#pragma once

#include <weft/op2/loop.hpp>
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
  bool is_trial = false;     ///< which leaves sources and receivers out, and ignores faults

  void run() override;
  bool absorb(const Job& next) override;
};

}  // namespace weft::stencils
