#pragma once

#include <weft/stencils/running/steps.hpp>

namespace weft::stencils {

/// One stage in one time step.
struct Instance {
  std::size_t stage;
  int step;
  std::vector<std::pair<const Level*, Shift>> reads{};  ///< of levels that change, with their reach
  std::vector<const Level*> writes{};
  Box box{};
  Shift lag{};
};

/// Does the work of some Steps on this rank, on the host or on a device. It is told what to do when.
class Runner {
 public:
  virtual ~Runner() = default;

  virtual void run_invariant(std::size_t invariant, const Box& box) = 0;

  /// The instances of a group of steps stay as they are until its end.
  virtual void start_group(std::span<const Instance> instances) = 0;
  /// A front for each of them from the `first` on.
  virtual void run(std::span<const Front> fronts, std::size_t first) = 0;
  virtual void end_group() = 0;

  /// The box round the values in some boxes whose magnitude is above a threshold, or that are NaN.
  virtual Box large_values(const Boxes& searched, std::span<const Level* const> levels, double threshold) = 0;
  virtual void clear(const Level& level, const Box& box) = 0;

  /// Leaves this rank's share of the records in their series on the host. Gives a flag for each array, which is set if
  /// a value was out of its packed range.
  virtual std::vector<int> finish() = 0;
};

}  // namespace weft::stencils
