#pragma once

#include <weft/stencils/running/runner.hpp>

namespace weft::stencils {

/// A box outside which all that some steps write is 0. Its calls are collective.
class ComputeBox {
 public:
  /// Starts round the sources and the values whose magnitude is above the threshold, and sets the others to 0.
  ComputeBox(const Steps& steps, Runner& runner);

  /// Confines the sweeps of a group of steps to where values can have come.
  void confine(std::span<Instance> instances);

  /// After that group, takes in the large values that it has made, and sets the others to 0.
  void grow();

 private:
  const Steps& steps_;
  Runner& runner_;
  std::vector<const Level*> levels_;
  Box held_;  // by this rank
  Box box_, reached_;
};

}  // namespace weft::stencils
