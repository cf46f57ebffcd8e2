#pragma once

#include <weft/stencils/running/runner.hpp>

namespace weft::stencils {

/// A box outside which all that some steps write is 0. Small values are dropped at fixed steps, so results depend
/// neither on the schedule nor on where runs end. Its calls are collective.
class ComputeBox {
 public:
  /// Unless the steps resume a run, it starts round the sources and the large values, and drops the others.
  ComputeBox(const Steps& steps, Runner& runner);

  /// How many of some steps can be taken before values have to be dropped.
  int steps_at_once(int wanted) const;

  /// Confines the sweeps of a group of steps to where values can have come.
  void confine(std::span<Instance> instances);

  /// Follows that group.
  void advance(int steps);

 private:
  Boxes reached_outside(const Box& box) const;
  Box grown(Box box, double threshold) const;
  void drop_small_values();

  const Steps& steps_;
  Runner& runner_;
  std::vector<const Level*> levels_;
  Box held_;  // by this rank
  Box reached_;
  Workspace::Wave& wave_;
};

}  // namespace weft::stencils
