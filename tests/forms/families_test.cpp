// Discontinuous and vector elements, and the interior facets between their cells.
#include <weft/weft.hpp>

#include <cmath>

#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/meshes.hpp"
#include "support/settings.hpp"

namespace weft {
namespace {

double size_of(const Expr& a, const Measure& measure = dx) { return norm(a, Norm::L2, measure); }

// Each component is another full polynomial of the degree.
Expr polynomial_field(const Mesh& mesh, int degree) {
  const SpatialCoordinate x(mesh);
  std::vector<Expr> components(mesh.dimension());
  for (int c = 0; c < mesh.dimension(); ++c)
    components[c] = pow(0.3 + c + x[0] - 0.7 * (c + 1) * x[mesh.dimension() - 1], degree);
  return as_vector(components);
}

// A wrong sign or order of the unknowns on any shared edge or face would break this.
TEST(ParallelFamilies, HoldTheirPolynomialsAndContinuityOnCellsInEveryOrientation) {
  const test::ScopedThreads threads(2);
  const std::vector<Mesh> meshes = test::unit_meshes();
  const std::vector<std::tuple<int, Element, int>> cases{{2, RT(3), 2}, {2, BDM(1), 1}, {2, N1curl(1), 0},
                                                         {3, RT(1), 0}, {3, BDM(2), 2}, {3, N1curl(3), 2}};
  for (const auto& [dimension, element, degree] : cases) {
    SCOPED_TRACE(to_string(element));
    const Mesh& mesh = meshes[dimension - 1];
    const FunctionSpace V(mesh, element);
    const Function f = Function(V).interpolate(polynomial_field(mesh, degree));
    const std::vector<double> point = dimension == 2 ? std::vector{0.31, 0.57} : std::vector{0.31, 0.2, 0.57};
    for (int c = 0; c < dimension; ++c)
      EXPECT_NEAR(f.at(point)[c], std::pow(0.61 + c - 0.399 * (c + 1), degree), 1e-11);

    const Expr leap = jump(f.randomise(1)), n = FacetNormal(mesh)('+'), across = dot(leap, n) * n;
    const bool is_tangential = element.fields[0].scalar.family == Family::nedelec;
    EXPECT_LT(size_of(is_tangential ? leap - across : across, dS), 1e-11);
    EXPECT_GT(assemble_scalar(inner(leap, leap) * dS), 1e-2);
  }
}

TEST(ParallelFamilies, ConvergeAtTheirOrders) {
  const std::vector<std::pair<Element, int>> cases{
      {DG(0, {2}), 1}, {DG(2, {2}), 3}, {RT(2), 2}, {BDM(2), 3}, {N1curl(2), 2}};
  for (const auto& [element, order] : cases) {
    const auto error_on = [&, &element = element](int cells) {
      const Mesh mesh = test::shuffled(unit_square(cells, cells));
      const SpatialCoordinate x(mesh);
      const auto exact = [](const Point& p) { return std::array{std::sin(p[0] + 2 * p[1]), std::exp(p[0] * p[1])}; };
      return size_of(Function(FunctionSpace(mesh, element)).interpolate(exact) -
                         as_vector({sin(x[0] + 2 * x[1]), exp(x[0] * x[1])}),
                     dx.degree(8));
    };
    EXPECT_NEAR(std::log2(error_on(6) / error_on(12)), order, 0.1) << to_string(element);
  }
}

TEST(ParallelFamilies, AreSetByMomentsUnlessTheFormulaIsLinear) {
  const Mesh mesh = test::unit_meshes()[1];
  const FunctionSpace W(mesh, RT(1) * DG(0));
  const Function ones = Function(W).interpolate(1), result(W);
  EXPECT_LT(size_of(ones - as_vector({1, 1, 1})), 1e-13);
  EXPECT_LT(size_of(result.assign(3 * ones - ones / 2) - 2.5 * ones), 1e-13);
  const Function flux = ones.sub(0).copy();
  EXPECT_LT(size_of(flux.interpolate(as_vector({2 * flux[0] * flux[0], 2 * flux[1] * flux[1]})) - as_vector({2, 2})),
            1e-13);
}

TEST(ParallelFamilies, ConditionsHoldOnlyTheTraceThatIsContinuous) {
  const Mesh mesh = test::unit_meshes()[2];
  const FacetNormal n(mesh);
  const Expr value = polynomial_field(mesh, 1);
  const auto miss_of = [&](const Element& element) {
    const Function f = Function(FunctionSpace(mesh, element)).randomise(2);
    DirichletBC(f.space(), value, "on_boundary").apply(f);
    return std::pair(size_of(dot(f - value, n), ds), size_of(cross(f - value, n), ds));
  };
  const auto [normal, tangential] = miss_of(BDM(1));
  EXPECT_LT(normal, 1e-12);
  EXPECT_GT(tangential, 0.1);
  EXPECT_LT(miss_of(N1curl(2)).second, 1e-12);
}

// Interpolation into RT commutes with the divergence, and that of a quadratic is exact in moments.
TEST(ParallelFamilies, ProjectLikeAnyOther) {
  const Mesh mesh = test::unit_meshes()[1];
  const Expr field = polynomial_field(mesh, 2);
  const Function flux = Function(FunctionSpace(mesh, RT(2))).interpolate(field);
  EXPECT_LT(size_of(div(flux) - project(div(field), FunctionSpace(mesh, DG(1)))), 1e-11);
  EXPECT_LT(errornorm(flux, project(flux, FunctionSpace(mesh, BDM(2))), Norm::Hdiv), 1e-10);
}

TEST(ParallelFamilies, MisuseIsRefused) {
  const Mesh mesh = unit_square(2, 2);
  const FunctionSpace V(mesh, DG(1));
  const TrialFunction u(V);
  const TestFunction v(V);
  const Function f(V), smooth(FunctionSpace(mesh, Lagrange(1)));
  EXPECT_ERROR(DirichletBC(V, 0, 1), "DG", "ds");
  EXPECT_ERROR(FunctionSpace(mesh, RT(1)).sub(0), "share their unknowns");
  EXPECT_ERROR(FunctionSpace(interval(3, 0, 1), N1curl(1)), "two or three dimensions");
  EXPECT_ERROR(RT(0), "from 1");
  EXPECT_ERROR(f * dS, "DG", "restrict");
  EXPECT_ERROR(smooth.dx(0) * dS, "derivative", "restrict");
  EXPECT_ERROR(CellDiameter(mesh) * dS, "restrict");
  EXPECT_ERROR(replace(smooth * dS, smooth, f), "DG", "restrict");
  EXPECT_ERROR(avg(f) * ds, "dS");
  EXPECT_ERROR(FacetArea(mesh) * dx, "FacetArea");
  EXPECT_ERROR(avg(jump(f)), "twice");
  EXPECT_ERROR(f('p'), "'+'");
  EXPECT_ERROR(diff(avg(f), f), "restrict its result");
  EXPECT_ERROR(smooth.interpolate(avg(f)), "restrictions");
  EXPECT_ERROR(assemble_scalar(smooth * dS(1)), "2 exterior facets");
  EXPECT_ERROR(assemble_matrix(jump(u) * jump(v) * dS, assemble_matrix(u * v * dx)), "interior facets", "Matrix(form)");
}

TEST(ParallelInteriorFacets, CloseTheDivergenceTheoremOnEveryCell) {
  const test::ScopedThreads threads(2);
  for (const Mesh& mesh : test::unit_meshes()) {
    const FacetNormal n(mesh);
    const Function q = Function(FunctionSpace(mesh, DG(2, {mesh.dimension()}))).randomise(3);
    const TestFunction v(FunctionSpace(mesh, DG(1)));
    const Vector defect = assemble_vector(div(v * q) * dx - jump(v * q, n) * dS - v * dot(q, n) * ds);
    for (const double value : defect.dat().read()) EXPECT_NEAR(value, 0, 1e-13);
  }
}

TEST(ParallelInteriorFacets, KnowTheSizesOfTheirCells) {
  const Mesh mesh = test::shuffled(rectangle(3, 2, {0, 0}, {9, 8}));  // triangles with the sides 3, 4 and 5
  EXPECT_NEAR(assemble_scalar(1 / FacetArea(mesh) * dS), 13, 1e-12);
  EXPECT_NEAR(assemble_scalar(1 / FacetArea(mesh) * ds), 10, 1e-12);
  EXPECT_NEAR(assemble_scalar(avg(CellVolume(mesh) * CellDiameter(mesh)) / FacetArea(mesh) * dS), 13 * 30, 1e-11);
  EXPECT_NEAR(Function(FunctionSpace(mesh, DG(0))).interpolate(CellSize(mesh)).at({1, 2})[0], 5, 1e-13);
  const Mesh cube = unit_cube(2, 1, 1);
  EXPECT_NEAR(assemble_scalar(1 / CellVolume(cube) * dx + 1 / FacetArea(cube) * ds), 12 + 20, 1e-12);
}

TEST(ParallelInteriorFacets, TakeTheirPlusSideFromASubdomain) {
  const Mesh mesh = read_mesh(test::data_file("fem/meshes/plate.msh"));
  const FunctionSpace V(mesh, DG(0));
  const Function k(V);
  assemble_vector(
      TestFunction(V) / CellVolume(mesh) * 3 * dx("steel") + TestFunction(V) / CellVolume(mesh) * 5 * dx("rubber"),
      Vector(k));
  const Measure from_steel = dS("interface").plus_side("steel");
  EXPECT_NEAR(assemble_scalar(k('+') * from_steel), 3, 1e-12);
  EXPECT_NEAR(assemble_scalar(k('-') * from_steel + 10 * k('+') * dS("interface").plus_side("rubber")), 55, 1e-11);
  const Expr n = FacetNormal(mesh), x = SpatialCoordinate(mesh), in_steel = (5 - k) / 2;
  EXPECT_NEAR(assemble_scalar(dot(x, n('+')) * from_steel + in_steel * dot(x, n) * ds),
              assemble_scalar(2 * dx(mesh)("steel")), 1e-12);
  EXPECT_ERROR(assemble_scalar(k('+') * dS.plus_side("steel")), "both sides or on neither");
  EXPECT_ERROR(k * ds.plus_side("steel"), "dS only");
}

TEST(ParallelInteriorFacets, PlusIsTheCellWithTheLowerNumberOnAnyPartition) {
  constexpr int cells = 9;
  MeshArrays arrays{.geometric_dimension = 1, .cells = {{CellType::interval}}};
  for (int k = 0; k <= cells; ++k) arrays.coordinates.push_back(k);
  for (int k = 0; k < cells; ++k) {
    arrays.cells[0].vertices.insert(arrays.cells[0].vertices.end(), {k, k + 1});
    arrays.cells[0].numbers.push_back(k == 4 ? 0 : k + 1);  // so that only the facet at x = 4 has '+' on its right
  }
  const Mesh mesh(arrays);
  EXPECT_NEAR(assemble_scalar(SpatialCoordinate(mesh)[0] * FacetNormal(mesh)('+')[0] * dS), 36 - 2 * 4, 1e-12);
}

TEST(ParallelInteriorFacets, JacobiansPassATaylorTest) {
  const Mesh mesh = test::unit_meshes()[1];
  const FunctionSpace W(mesh, Lagrange(2) * DG(1));
  const Function w = Function(W).randomise(4), direction = Function(W).randomise(5), weight = Function(W).randomise(6);
  const auto [c, d] = split<2>(w);
  const auto [p, q] = split<2>(TestFunction(W));
  const Form F =
      (pow(d('+'), 2) * sin(d('-')) * q('-') + c * jump(grad(c), FacetNormal(mesh)) * (p + avg(q))) * dS.degree(4) +
      c * d * p * dx;
  const double start = dot(assemble_vector(F), weight);
  const Form J = derivative(F, w);
  const double slope = dot(assemble_matrix(J) * direction, weight);
  EXPECT_NEAR(dot(assemble_matrix(adjoint(J)) * weight, direction), slope, 1e-12 * std::abs(slope));
  const auto remainder = [&](double step) {
    w.assign(w + Constant(step) * direction);
    const double value = dot(assemble_vector(F), weight);
    w.assign(w - Constant(step) * direction);
    return std::abs(value - start - step * slope);
  };
  EXPECT_NEAR(std::log2(remainder(2e-3) / remainder(1e-3)), 2, 0.02);
}

}  // namespace
}  // namespace weft
