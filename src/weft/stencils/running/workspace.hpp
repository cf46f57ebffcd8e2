#pragma once

#include <weft/stencils/running/device_corners.hpp>

namespace weft::stencils {

class Runner;

/// What a run reads and writes, as it was when the run was asked for.
struct Inputs {
  std::vector<std::vector<Level>> rings;  ///< for each of the program's fields
  std::vector<double> constants;          ///< for each array that is a Constant or dt
  double dt = 0;
  std::vector<std::string> states;  ///< for each array that is steady, something that changes whenever its values may
};

/// The arrays that an operator has to itself, for the grid's present halo, and for the host or one device.
class Workspace {
 public:
  /// Values along one axis.
  struct Line {
    int origin = 0;
    std::vector<double> values;
    Buffer rounded;  ///< to the grid's precision
    std::optional<gpu::Memory> device_copy;
  };

  /// Collective.
  explicit Workspace(const Program& program);

  /// Null unless the array is a whole-grid temporary or invariant, or a line.
  const Level* level(int array) const { return levels_[array] ? &*levels_[array] : nullptr; }
  const Line* line(int array) const { return lines_[array].values.empty() ? nullptr : &lines_[array]; }

  /// These upload what is not there yet.
  const gpu::Memory& line_on(gpu::Device& device, int array);
  const DeviceCorners& corners_on(gpu::Device& device, const Program& program, std::size_t stage);

  /// Computes each invariant whose inputs have changed. Halos must be current.
  void lift(const Program& program, const Inputs& inputs, Runner& runner);

  /// What a compute box keeps from one run to the next.
  struct Wave {
    Box large;    ///< round the sources, and all values that searches have found above the threshold
    Box nonzero;  ///< round that, and all values that are not 0
    std::int64_t steps = 0;
  };
  Wave wave;

 private:
  static void round(Line& line, ScalarType real);
  void lift_line(const Program& program, const Invariant& invariant, const Inputs& inputs);

  std::vector<std::optional<Level>> levels_;
  std::vector<Line> lines_;
  std::map<std::size_t, DeviceCorners> corners_;
  std::vector<std::optional<std::string>> lifted_for_;  // the states of each invariant's inputs
};

}  // namespace weft::stencils
