#include <weft/kernels/jit/library.hpp>
#include <weft/weft.hpp>

#include <cmath>
#include <random>

#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/meshes.hpp"
#include "support/settings.hpp"

namespace weft {
namespace {

constexpr AssemblyOptions noop{Optimisation::noop}, advanced{Optimisation::advanced};

double relative_difference(const Vector& a, const Vector& b) {
  double difference = 0, size = 0;
  for (std::size_t k = 0; k < a.dat().local().size(); ++k) {
    difference += std::pow(a.dat().local()[k] - b.dat().local()[k], 2);
    size += std::pow(b.dat().local()[k], 2);
  }
  return std::sqrt(world().sum(difference) / world().sum(size));
}

Vector product(const Form& bilinear, const Function& right, const AssemblyOptions& options) {
  return assemble_matrix(bilinear, {}, MatrixFormat::scalar_rows, options) * right;
}

Form random_bilinear_form(const FunctionSpace& space, std::mt19937& random) {
  const Mesh& mesh = space.mesh();
  const auto pick = [&](std::size_t count) { return static_cast<int>(random() % count); };
  const auto part_of = [&](const Expr& whole) {
    const Expr component = whole.rank() == 0 ? whole : whole[pick(whole.shape()[0])];
    return pick(2) == 0 ? component : component.dx(pick(mesh.dimension()));
  };
  const Function f = Function(space).randomise(random()),
                 g = Function(FunctionSpace(mesh, Lagrange(1))).randomise(random());
  const std::vector<Expr> factors{
      1,      1,           Constant(0.7),        g, g * g, part_of(f), SpatialCoordinate(mesh)[0],
      exp(g), 1 / (2 + g), abs(part_of(f) - 0.5)};
  Form form;
  for (int term = 0; term < 4; ++term) {
    const Expr& factor = factors[pick(factors.size())];
    const Measure measure = std::array{dx, dx, dx.degree(1 + pick(8)), ds}[pick(4)];
    std::mt19937 replay = random;
    const Expr trial = part_of(TrialFunction(space));
    if (pick(2) == 0) random = replay;  // a symmetric term
    form += factor * trial * part_of(TestFunction(space)) * measure;
  }
  return form;
}

TEST(FormCompiler, RandomFormsAgreeOptimisedOrNotAndWithTheirAction) {
  const std::vector<Mesh> meshes = test::unit_meshes();
  const std::vector elements{Lagrange(1), Lagrange(3), Lagrange(2, {2}), Lagrange(2) * Lagrange(1)};
  for (unsigned seed = 0; seed < 12; ++seed) {
    std::mt19937 random(seed);
    const FunctionSpace space(meshes[seed % 3], elements[seed % 4]);
    const Form a = random_bilinear_form(space, random);
    const Function right = Function(space).randomise(seed, -1, 1);
    const Vector expected = product(a, right, noop);
    EXPECT_LT(relative_difference(product(a, right, advanced), expected), 1e-12) << "seed " << seed;
    EXPECT_LT(relative_difference(assemble_vector(action(a, right), advanced), expected), 1e-12) << "seed " << seed;
  }
}

TEST(FormCompiler, StretchedCellsFarFromTheOriginLoseNothingToThePasses) {
  const FunctionSpace V(test::shuffled(box(2, 2, 2, {1e6, -3e5, 7}, {1e6 + 50, -3e5 + 1e-2, 8})), Lagrange(2, {3}));
  const Form a =
      (inner(sym(grad(TrialFunction(V))), grad(TestFunction(V))) + dot(TrialFunction(V), TestFunction(V))) * dx;
  const Function right = Function(V).randomise(1, -1, 1);
  EXPECT_LT(relative_difference(product(a, right, advanced), product(a, right, noop)), 1e-12);
}

TEST(FormCompiler, AZeroTermAFinerRuleOrOtherFlagsChangeNothing) {
  const Mesh mesh = test::unit_meshes()[1];
  const TestFunction v(FunctionSpace(mesh, Lagrange(1)));
  const Function b = Function(FunctionSpace(mesh, Lagrange(2, {2}))).assign(as_vector({1, 0}));
  const Constant c(0.0);
  const Vector expected = assemble_vector(v * FacetNormal(mesh)[0] * ds);
  for (int degree = 2; degree <= 20; degree += 3) {
    const test::ScopedVariable flags("WEFT_CFLAGS", degree % 2 == 0 ? "-O0" : "");
    EXPECT_LT(relative_difference(assemble_vector(dot(b, grad(v)) * dx.degree(degree)), expected), 1e-12);
    EXPECT_LT(relative_difference(assemble_vector((dot(b, grad(v)) + c * v) * dx.degree(degree)), expected), 1e-12);
  }
}

TEST(FormCompiler, RulesAreExactToTheirDegreeAndAGivenOneIsObeyed) {
  for (const Mesh& mesh : test::unit_meshes()) {
    const Expr x = SpatialCoordinate(mesh)[0];
    for (const int degree : {15, 16, 31}) EXPECT_NEAR(assemble_scalar(pow(x, degree) * dx), 1.0 / (degree + 1), 1e-14);
  }
  const Expr x = SpatialCoordinate(unit_interval(1))[0];
  EXPECT_NEAR(assemble_scalar(x * x * dx.degree(1) + x * x * dx), 1.0 / 4 + 1.0 / 3, 1e-15);
}

TEST(FormCompiler, AnExplodingDegreeIsAnErrorThatSaysHowToSetIt) {
  const Mesh mesh = unit_cube(1, 1, 1);
  const Function f(FunctionSpace(mesh, Lagrange(2)));
  const Expr wild = div(grad(pow(f / (1 + f * f), 3))) * pow(f, 9) * TestFunction(f.space());
  EXPECT_ERROR(assemble_vector(wild * dx), "quadrature degree", "dx.degree(");
  EXPECT_EQ(dot(assemble_vector(wild * dx.degree(4)), f), 0);
}

TEST(FormCompiler, NumbersAreNotFoldedOutOfRange) {
  const FunctionSpace V(unit_square(2, 2), Lagrange(1));
  const Function large = Function(V).assign(Constant(1e200)), small = Function(V).assign(Constant(1e-200));
  const Expr two = large * 1e-200 * large * 1e-200 + small * 1e200 * small * 1e200;
  EXPECT_NEAR(assemble_scalar(two * dx), 2, 1e-14);
  EXPECT_NEAR(assemble_scalar(large * 1e-200 * large * 1e-200 * dx), 1, 1e-14);
}

TEST(FormCompiler, TheDeepestProductIsOptimisedInLinearTime) {
  const Function f(FunctionSpace(unit_square(1, 1), Lagrange(1)));
  Expr product = f;
  for (int depth = 0; depth < 19'900; ++depth) product = product * f;
  const test::ScratchDirectory cache;
  const test::ScopedVariable cold("WEFT_CACHE_DIR", cache.path());
  EXPECT_GT(flop_count(product * dx.degree(1)), 0);  // quadratic time would be minutes
  EXPECT_ERROR(
      [&] {
        for (;;) product = product * f;
      }(),
      "20000", "split it up");
}

TEST(FormCompiler, LargeElementMatricesAreRight) {
  const FunctionSpace V(test::unit_meshes()[2], Lagrange(6));
  const Expr x = SpatialCoordinate(V.mesh())[0];
  const Function f = Function(V).interpolate(pow(x, 6));
  const Form a = (inner(grad(TrialFunction(V)), grad(TestFunction(V))) + x * TrialFunction(V) * TestFunction(V)) * dx;
  EXPECT_NEAR(dot(assemble_matrix(a) * f, f), 36.0 / 11 + 1.0 / 14, 1e-11);
}

TEST(FormCompiler, ANanStaysVisibleUnlessItsBranchIsNotTaken) {
  const Expr x = SpatialCoordinate(unit_interval(2))[0];
  EXPECT_TRUE(std::isnan(assemble_scalar(max_value(1, sqrt(x - 0.5)) * dx)));
  EXPECT_NEAR(assemble_scalar(conditional(x > 0.5, pow(sqrt(x - 0.5), 2), 0) * dx), 0.125, 1e-15);
}

TEST(FormCompiler, NewValuesAndNewFunctionsAreNotCompiledAgain) {
  const FunctionSpace V(unit_square(2, 2), Lagrange(1));
  const auto integral = [&](double a, double b) {
    const Function f = Function(V).assign(Constant(a)), g = Function(V).assign(Constant(b));
    return std::pair(assemble_scalar(Constant(a) * f * (f - g) * dx), assemble_scalar(Constant(a) * g * (f - g) * dx));
  };
  integral(1, 1);
  const std::int64_t compilations = kernels::compilation_count();
  const test::ScopedVariable no_compiler("WEFT_CC", "false");
  EXPECT_NEAR(integral(3, 2).first, 9, 1e-14);
  EXPECT_NEAR(integral(3, 2).second, 6, 1e-14);
  EXPECT_EQ(kernels::compilation_count(), compilations);
}

TEST(FormCompiler, CodeHoldsNoUserTextAndIsTheSameEachTime) {
  const auto code = [](const std::string& name) {
    const Function f(FunctionSpace(unit_square(1, 1), Lagrange(2)), name);
    return generated_code(derivative(pow(f, 4) * dx + f * f * ds, f), noop);
  };
  EXPECT_NE(code("f").find("vector_size"), std::string::npos);
  EXPECT_EQ(code("*/ #error"), code("f"));
}

TEST(FormCompiler, ThePassesCutTheFlops) {
  const Mesh mesh = unit_cube(1, 1, 1);
  const FunctionSpace V(mesh, Lagrange(2)), W(mesh, Lagrange(2, {3}));
  const Form helmholtz =
      (inner(grad(TrialFunction(V)), grad(TestFunction(V))) + TrialFunction(V) * TestFunction(V)) * dx;
  // By hand: seven geometry factors times reference tensors, on the 55 entries of a triangle, and the geometry.
  EXPECT_LT(flop_count(helmholtz), 2 * 7 * 55 + 100);
  EXPECT_GT(flop_count(helmholtz, noop), 10 * flop_count(helmholtz));

  // The action of a mass matrix is one product with its 100 entries.
  EXPECT_LT(flop_count(Function(V) * TestFunction(V) * dx), 2 * 100 + 40);

  // Six of the nine blocks, each with 3 products for 100 entries and 9 for 10 columns, at up to 14 points.
  const Function u(W);
  const Expr F = Identity(3) + grad(u);
  const Form tangent = derivative(derivative((inner(F, F) + pow(ln(det(F)), 2)) * dx.degree(4), u), u);
  EXPECT_LT(flop_count(tangent), 14 * (2 * 6 * (300 + 90) + 2500));
}

}  // namespace
}  // namespace weft
