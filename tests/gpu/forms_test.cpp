#include <weft/op2/offload/current_device.hpp>
#include <weft/petsc.hpp>
#include <weft/weft.hpp>

#include <gtest/gtest.h>

#include <cmath>

#include "support/meshes.hpp"
#include "support/settings.hpp"

namespace weft {
namespace {

void expect_as_on_the_host(const std::function<Vector()>& compute) {
  const auto values = [&] {
    const auto view = compute().dat().read();
    return std::vector(view.begin(), view.end());
  };
  const std::int64_t launches = op2::current_device()->traffic().launches;
  const std::vector<double> actual = values();
  EXPECT_TRUE(world().any(op2::current_device()->traffic().launches > launches));
  const test::ScopedDevice host({"cpu"});
  const std::vector<double> expected = values();
  double largest = 0;
  for (const double value : expected) largest = std::max(largest, std::abs(value));
  largest = world().max(largest);
  EXPECT_GT(largest, 0);
  for (std::size_t k = 0; k < actual.size(); ++k) ASSERT_NEAR(actual[k], expected[k], 1e-12 * largest) << k;
}

void expect_the_hosts_matrix(const Form& a, MatrixFormat format = MatrixFormat::scalar_rows) {
  const Function x = Function(a.trial_space()).randomise(1);
  expect_as_on_the_host([&] { return assemble_matrix(a, {}, format) * x; });
}

void expect_the_hosts_product(const FormOperator& product, const FunctionSpace& space) {
  const Function x = Function(space).randomise(2);
  expect_as_on_the_host([&] {
    Vector result(space);
    product.multiply(x, result);
    return result;
  });
}

TEST(ParallelDeviceForms, CellsAndFacetsMatchTheHost) {
  const Mesh mesh = test::shuffled(unit_square(9, 8));
  const FunctionSpace space(mesh, Lagrange(2));
  const TrialFunction u(space);
  const TestFunction v(space);
  const Function f = Function(space).randomise(3);
  const Constant speed(1.5);
  expect_the_hosts_matrix((inner(grad(u), grad(v)) + speed * u.dx(0) * v) * dx + u * v * ds("left") +
                          u.dx(1)('+') * v('-') * dS);
  expect_as_on_the_host([&] { return assemble_vector(exp(f) * v * dx + f * v * ds + jump(f.dx(0)) * avg(v) * dS); });
}

TEST(ParallelDeviceForms, InterpolateAndIntegrateExactly) {
  const Mesh mesh = unit_square(30, 40);
  const SpatialCoordinate x(mesh);
  const Function f = Function(FunctionSpace(mesh, Lagrange(2))).interpolate(x[0] * x[1]);
  EXPECT_NEAR(assemble_scalar(f * f * dx), 1.0 / 9, 1e-14);

  // What PETSc writes outlives an update of the ghosts on the device.
  Vec lent = petsc(f);
  for (const double value : {2, 3}) {
    VecSet(lent, value);
    EXPECT_NEAR(assemble_scalar(f * f * dx), value * value, 1e-12);
  }
}

TEST(ParallelDeviceForms, BlocksMatchTheHostInBothFormats) {
  const FunctionSpace space(test::shuffled(unit_square(7, 5)), Lagrange(1, {2}));
  const TrialFunction u(space);
  const TestFunction v(space);
  for (const MatrixFormat format : {MatrixFormat::scalar_rows, MatrixFormat::blocks})
    expect_the_hosts_matrix((inner(sym(grad(u)), grad(v)) + u[0].dx(1) * v[1]) * dx, format);
}

TEST(DeviceForms, ColumnsAndStoredElementMatricesMatchTheHost) {
  const FunctionSpace space(ExtrudedMesh(unit_square(3, 2), 7), Lagrange(1));
  const TrialFunction u(space);
  const TestFunction v(space);
  expect_the_hosts_product({(u.dx(2) + u) * v * dx, Evaluation::element_matrices}, space);
}

// The larger does not fit into shared memory.
TEST(DeviceForms, TeamsComputeLargeMatrices) {
  const Mesh mesh = test::shuffled(unit_cube(2, 1, 1));
  const Function f = Function(FunctionSpace(mesh, Lagrange(2))).randomise(4);
  for (const int degree : {3, 5}) {
    const FunctionSpace space(mesh, Lagrange(degree));
    expect_the_hosts_matrix(exp(f) * inner(grad(TrialFunction(space)), grad(TestFunction(space))) * dx);
  }
}

TEST(DeviceBenchmarkKernels, P2AssemblyAndTheP3ActionMatchTheHost) {
  const Mesh mesh = unit_cube(8, 8, 6);
  const FunctionSpace quadratic(mesh, Lagrange(2)), cubic(mesh, Lagrange(3));
  const TrialFunction u(quadratic);
  const TestFunction v(quadratic);
  expect_the_hosts_matrix((inner(grad(u), grad(v)) + u * v) * dx);
  expect_the_hosts_product({inner(grad(TrialFunction(cubic)), grad(TestFunction(cubic))) * dx, Evaluation::matrix_free},
                           cubic);
}

TEST(DeviceBenchmarkKernels, Bp3MatchesTheHost) {
  const auto bend = [](const std::array<double, 3>& x) {
    return std::array{x[0] + 0.2 * x[1] * x[2], x[1], x[2] * (1 + x[0])};
  };
  const Mesh mesh = test::mapped(test::shuffled(unit_cube(3, 3, 2, {CellType::hexahedron})), 1, 3, bend);
  const FunctionSpace space(mesh, Lagrange(3));
  const Form a = inner(grad(TrialFunction(space)), grad(TestFunction(space))) * dx.degree(9);
  for (const Evaluation evaluation : {Evaluation::recomputed, Evaluation::stored_at_points})
    expect_the_hosts_product({a, evaluation}, space);
}

}  // namespace
}  // namespace weft
