#pragma once

#include <weft/stencils/running/executable.hpp>
#include <weft/stencils/running/wavefront.hpp>

namespace weft::stencils {

/// What a run reads and writes, as it was when the run was asked for.
struct Inputs {
  std::vector<std::vector<Level>> rings;  ///< for each of the program's fields
  std::vector<double> constants;          ///< for each array that is a Constant or dt
  double dt = 0;
  std::vector<std::string> states;  ///< for each array that is steady, something that changes whenever its values may
};

/// The arrays that an operator has to itself, for the grid's present halo.
class Workspace {
 public:
  /// Collective.
  explicit Workspace(const Program& program);

  /// Null unless the array is a whole-grid temporary or invariant.
  const Level* level(int array) const { return levels_[array] ? &*levels_[array] : nullptr; }

  /// For all arrays that are the same in each step.
  std::vector<void*> steady_pointers(const Program& program, Inputs& inputs);

  /// Computes each invariant whose inputs have changed. Halos must be current.
  void lift(const Executable& executable, Inputs& inputs, const Tiling& tiling);

  std::vector<int> faults;  ///< for each array

 private:
  struct Line {
    int origin = 0;
    std::vector<double> values;
    Buffer rounded;  // to the grid's precision
  };
  static void round(Line& line, ScalarType real);
  void lift_line(const Program& program, const Invariant& invariant, const Inputs& inputs);

  std::vector<std::optional<Level>> levels_;
  std::vector<Line> lines_;
  std::vector<std::optional<std::string>> lifted_for_;  // the states of each invariant's inputs
};

}  // namespace weft::stencils
