#include <weft/stencils.hpp>
#include <weft/weft.hpp>

#include <gtest/gtest.h>

#include "support/errors.hpp"

namespace weft {
namespace {

// The integral of a Q1 function is the trapezoidal rule on its values.
TEST(ParallelGridCoefficient, HasTheGridsValuesOnTheMatchingMesh) {
  for (const int dimension : {2, 3}) {
    std::vector<int> shape{6, 4, 5};
    shape.resize(dimension);
    const stencils::Grid grid(
        {.shape = shape, .spacing = std::vector(dimension, 0.3), .origin = std::vector(dimension, -0.7)});
    const stencils::TimeFunction u(grid, "u");
    u.interpolate([](const Point& x) { return std::sin(5 * x[0] + x[1] * x[1]) + std::exp(x[2]); });
    const Mesh mesh = matching_mesh(grid);
    EXPECT_EQ(mesh.layers(), shape.back() - 1);
    const Function k = as_coefficient(u, mesh);
    EXPECT_EQ(k.space().dim(), grid.size());

    double expected = 0;
    for (int position = 0; const double value : u.values()) {
      double weight = 1;
      for (int axis = dimension - 1, rest = position++; axis >= 0; rest /= shape[axis--]) {
        weight *= rest % shape[axis] % (shape[axis] - 1) == 0 ? 0.15 : 0.3;
      }
      expected += weight * value;
    }
    EXPECT_NEAR(assemble_scalar(k * dx), expected, 1e-12);

    stencils::Operator({stencils::Eq(u.forward(), 2 * u)}).apply(2);
    update_coefficient(k, u);
    EXPECT_NEAR(assemble_scalar(k * dx), 4 * expected, 1e-12);
    EXPECT_ERROR(as_coefficient(u, unit_interval(4)), "'u'", "mesh in 1D");
    EXPECT_ERROR(as_coefficient(stencils::Function(grid, "v", {.staggered = {0}}), mesh), "'v' is staggered");
  }
}

}  // namespace
}  // namespace weft
