#pragma once

#include <weft/op2/dat.hpp>
#include <weft/stencils/grid.hpp>

namespace weft::stencils {

/// The values behind a SparseTimeFunction. Every rank has them all.
struct Series {
  Grid grid;
  std::string name;
  std::vector<Point> coordinates;
  op2::Dat<double> values;  ///< with shape (steps, points)

  int steps() const { return values.set().size(); }

  /// Those of a step, on the host. It does not pass the storage's gate.
  double* values_at(int step) const {
    return values.storage()->data<double>() + static_cast<std::size_t>(step) * coordinates.size();
  }
};

}  // namespace weft::stencils
