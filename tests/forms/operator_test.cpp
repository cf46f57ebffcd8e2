// Products and diagonals without a matrix, and the sum-factorised kernels behind them.
#include <weft/kernels/target.hpp>
#include <weft/weft.hpp>

#include <cmath>

#include "support/errors.hpp"
#include "support/meshes.hpp"
#include "support/settings.hpp"

namespace weft {
namespace {

constexpr AssemblyOptions as_written{Optimisation::noop};

void expect_same_vector(const Vector& actual, const Vector& expected) {
  double error = 0, largest = 0;
  for (const double value : expected.dat().read()) largest = std::max(largest, std::abs(value));
  const auto values = actual.dat().read();
  for (std::size_t k = 0; const double value : expected.dat().read())
    error = std::max(error, std::abs(values[k++] - value));
  EXPECT_LT(world().max(error), 1e-12 * world().max(largest));
}

// By products with a function for each unknown.
Vector diagonal_by_products(const Matrix& matrix) {
  const FunctionSpace& space = matrix.test_space();
  const Function unit(space);
  Vector diagonal(space);
  const std::int64_t first = space.layout().nodes.first_global_index() * space.layout().block_size;
  for (std::int64_t k = -first; k < space.dim() - first; ++k) {
    for (std::int64_t own = 0; double& value : unit.dat().write()) value = own++ == k ? 1 : 0;
    const auto column = (matrix * unit).dat().read();
    if (const auto values = diagonal.dat().write(); k >= 0 && k < std::ssize(values)) values[k] = column[k];
  }
  return diagonal;
}

TEST(ParallelFormOperator, AgreesWithTheMatrixOverCellsAndFacets) {
  const test::ScopedThreads threads(2);
  const Mesh mesh = test::shuffled(unit_square(3, 2, {CellType::quadrilateral}));
  const FunctionSpace W(mesh, Lagrange(2) * DG(0));
  const auto [u, p] = split<2>(TrialFunction(W));
  const auto [v, q] = split<2>(TestFunction(W));
  const Constant speed(1.0);
  const Form a = (inner(grad(u), grad(v)) + speed * u.dx(0) * (v + q) + p * q) * dx + u * v * ds("left") +
                 (u.dx(1)('+') * v('-') + jump(p) * q('+')) * dS;
  const Function x = Function(W).randomise(1), y = Function(W).randomise(2);
  const Vector result(W);
  for (const Evaluation evaluation :
       {Evaluation::element_matrices, Evaluation::recomputed, Evaluation::stored_at_points}) {
    const FormOperator product(a, evaluation);
    for (const double value : {2.0, 3.0}) {
      speed.assign(value);
      const Matrix matrix = assemble_matrix(a);
      product.multiply(x, result);
      expect_same_vector(result, matrix * x);
      product.multiply_transpose(x, result);
      EXPECT_NEAR(dot(result, y), dot(matrix * y, x), 1e-12);
      product.diagonal(result);
      expect_same_vector(result, diagonal_by_products(matrix));
    }
    EXPECT_ERROR(product.multiply(x, Vector(x)), "overwrite its own factor");
    EXPECT_ERROR(product.multiply(x.sub(0), result), "needs a whole function");
  }
}

// The stored values hold a condition too, and the factor may be one of the form's own functions.
TEST(ParallelFormOperator, StoredValuesFollowTheFormAndTheMesh) {
  const test::ScopedThreads threads(2);
  const Mesh mesh = test::shuffled(unit_square(7, 5, {CellType::quadrilateral}));
  const FunctionSpace V(mesh, Lagrange(3, {2}));
  const TrialFunction u(V);
  const TestFunction v(V);
  const Function w = Function(V).randomise(1);
  const Form a =
      (exp(w[0]) * inner(sym(grad(u)), grad(v)) + conditional(w[1] > 0.5, u[0], u[1].dx(0)) * v[1]) * dx.degree(7);
  const FormOperator product(a, Evaluation::stored_at_points);
  const Vector result(V);
  const auto check = [&] {
    product.multiply(w, result);
    expect_same_vector(result, assemble_vector(action(a, w), as_written));
  };
  check();
  w.randomise(2);
  check();
  for (double& x : mesh.coordinates().write()) x += 0.3 * x * x;
  check();
  const test::ScopedVariable isa("WEFT_ISA", kernels::host_target().lanes == 8 ? "avx2" : "portable");
  check();
}

// The blocks have 21 and 10 rows, which fill no whole number of tiles, and only the first is symmetric.
TEST(TiledProduct, AgreesWithTheActionAtEachVectorWidth) {
  const Mesh mesh = test::shuffled(unit_square(4, 3));
  const FunctionSpace W(mesh, Lagrange(5) * Lagrange(3));
  const auto [u, p] = split<2>(TrialFunction(W));
  const auto [v, q] = split<2>(TestFunction(W));
  const Function x = Function(W).randomise(1);
  const Form a = exp(x[1]) * (inner(grad(u), grad(v)) + u * v + p.dx(0) * v + u.dx(1) * q) * dx.degree(17);
  const Vector expected = assemble_vector(action(a, x), as_written);
  for (const char* target : {"", "portable"}) {
    const test::ScopedVariable isa("WEFT_ISA", *target == '\0' && kernels::host_target().lanes == 8 ? "avx2" : target);
    expect_same_vector(assemble_matrix(a) * x, expected);
  }
  EXPECT_NE(generated_code(a).find("  add_lower"), std::string::npos);
}

// Vectors then lie along its rows, which 45 nodes do not fill. It has a tensor that is known beforehand, and a product.
TEST(LargeElementMatrix, AgreesWithTheAction) {
  const test::ScopedVariable isa("WEFT_ISA", kernels::host_target().lanes == 8 ? "" : "portable");
  const Mesh mesh = test::shuffled(unit_square(3, 2));
  const FunctionSpace V(mesh, Lagrange(8, {9}));
  const TrialFunction u(V);
  const TestFunction v(V);
  const Function x = Function(V).randomise(1);
  const Expr weights = as_vector({1, 2, 3, 4, 5, 6, 7, 8, 9});
  const Form a = dot(weights, u) * dot(weights, v).dx(0) * dx + exp(x[0]) * u[1].dx(1) * v[2] * dx.degree(6) +
                 dot(weights, u) * dot(weights, v) * ds.degree(3);
  const std::string code = generated_code(a);
  EXPECT_LT(code.find("double* const tensor"), code.rfind("double* const tensor")) << "both kernels take that way";
  expect_same_vector(assemble_matrix(a) * x, assemble_vector(action(a, x), as_written));
}

// Moving the mesh by a power of two, where its coordinates keep all their digits, must change nothing.
TEST(FarFromTheOrigin, CurvedAndStretchedCellsLoseNothing) {
  const auto stretched = [](const Point& x) {
    const double along = x[0] + 0.1 * x[0] * x[1], across = 0.01 * (x[1] + 0.1 * x[0] * x[2]);
    return Point{0x1p20 + 0.8 * along - 0.6 * across, 0x1p20 + 0.6 * along + 0.8 * across, 0x1p20 + x[2]};
  };
  for (const Mesh& mesh : {test::mapped(unit_square(3, 3), 2, 2, stretched),
                           test::mapped(unit_cube(2, 2, 2, {CellType::hexahedron}), 1, 3, stretched)}) {
    const FunctionSpace V(mesh, Lagrange(2));
    const Form F = inner(grad(Function(V).randomise(1)), grad(TestFunction(V))) * dx.degree(5);
    const Vector optimised = assemble_vector(F), plain = assemble_vector(F, as_written);
    for (double& x : mesh.coordinates().write()) x -= 0x1p20;
    expect_same_vector(optimised, assemble_vector(F, as_written));
    expect_same_vector(plain, optimised);
  }
}

struct ProductCase {
  CellType cell;
  int degree, geometry_degree, rule;
};

using SumFactorisation = testing::TestWithParam<ProductCase>;

// The cells are stretched and far from the origin.
TEST_P(SumFactorisation, KeepsResultsAndCutsFlops) {
  const auto [cell, degree, geometry_degree, rule] = GetParam();
  const auto skewed = [](const Point& x) {
    return Point{8 + 4 * x[0] + x[1] * x[2], -5 + 0.5 * x[1] * (1 + x[0]), x[2] + 0.2 * x[0] * x[1]};
  };
  const Mesh lattice = dimension(cell) == 2 ? unit_square(4, 3, {cell}) : unit_cube(3, 2, 2, {cell});
  const Mesh mesh = test::mapped(test::shuffled(lattice), geometry_degree, dimension(cell), skewed);
  const FunctionSpace V(mesh, Lagrange(degree));
  const Function u = Function(V).randomise(1), step = Function(V).randomise(2);
  const Form energy = (inner(grad(u), grad(u)) + u * u * u.dx(0)) * dx.degree(rule), F = derivative(energy, u),
             J = derivative(F, u);
  EXPECT_NEAR(assemble_scalar(energy) / assemble_scalar(energy, as_written), 1, 1e-12);
  expect_same_vector(assemble_vector(F), assemble_vector(F, as_written));
  expect_same_vector(assemble_matrix(J) * step, assemble_vector(action(J, step), as_written));
  EXPECT_LT(2 * flop_count(F), flop_count(F, as_written));
  const std::string report = optimisation_report(F);
  EXPECT_TRUE(report.ends_with(" " + std::to_string(flop_count(F)) + "\n")) << report;
  EXPECT_NE(report.find(" " + std::to_string(flop_count(F, as_written)) + "\nfold_tables"), std::string::npos)
      << report;
}

INSTANTIATE_TEST_SUITE_P(, SumFactorisation,
                         testing::Values(ProductCase{CellType::quadrilateral, 6, 2, 15},
                                         ProductCase{CellType::hexahedron, 4, 1, 11},
                                         ProductCase{CellType::prism, 2, 1, 5}),
                         [](const auto& test) { return std::string(name(test.param.cell)); });

}  // namespace
}  // namespace weft
