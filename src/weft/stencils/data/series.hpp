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
};

}  // namespace weft::stencils
