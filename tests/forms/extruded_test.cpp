// Extruded meshes, beside the same cells stored unstructured and beside exact answers.
#include <weft/forms/spaces/facet_layout.hpp>
#include <weft/weft.hpp>

#include <cmath>

#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/meshes.hpp"
#include "support/settings.hpp"

namespace weft {
namespace {

Mesh unstructured(const Mesh& extruded) { return Mesh::from_slices(extruded.slice()); }

// Graded layers between a wavy bottom and a sloping top.
Mesh over_terrain(const Mesh& base, int layers) {
  const Expr x = SpatialCoordinate(base)[0];
  std::vector<double> heights(layers);
  for (int layer = 0; layer < layers; ++layer) heights[layer] = 1 + 0.3 * layer;
  return ExtrudedMesh(base, layers, {.layer_height = heights, .bottom = 0.2 * sin(2 * pi * x), .top = 1 + x / 4});
}

// A callable needs no kernel, and this one tells all points apart.
Function rough_function(const FunctionSpace& space, double seed) {
  return Function(space).interpolate([&](const Point& x) {
    std::vector<double> values(space.component_count());
    for (double phase = seed; double& value : values) value = std::sin(3 * x[0] + 5 * x[1] * seed + 7 * x[2] + phase++);
    return values;
  });
}

void expect_close(const std::vector<double>& values, const std::vector<double>& expected) {
  ASSERT_EQ(values.size(), expected.size());
  for (std::size_t k = 0; k < values.size(); ++k)
    EXPECT_NEAR(values[k], expected[k], 1e-11 * (1 + std::abs(expected[k]))) << "at " << k;
}

void expect_as_unstructured(const Mesh& mesh, const std::function<std::vector<double>(const Mesh&)>& results) {
  const std::vector<double> expected = results(unstructured(mesh));
  for (const int threads : {1, 3}) {
    const test::ScopedThreads scope(threads);
    expect_close(results(mesh), expected);
  }
}

Mesh tagged_plate() { return read_mesh(test::data_file("fem/meshes/plate.msh")); }

Mesh unit_sphere() {
  return test::mapped(read_mesh(test::data_file("fem/meshes/sphere.msh")), 1, 3, [](const Point& x) {
    const double radius = std::hypot(x[0], x[1], x[2]);
    return Point{x[0] / radius, x[1] / radius, x[2] / radius};
  });
}

TEST(ParallelExtrusion, GivesTheCellsAndTagsOfABox) {
  const Mesh mesh = ExtrudedMesh(rectangle(3, 2, {0, 0}, {3, 1}), 5, {.layer_height = 0.4, .bottom = -1});
  const Mesh box = weft::box(3, 2, 5, {0, 0, -1}, {3, 1, 1}, {CellType::prism});
  EXPECT_TRUE(std::ranges::equal(mesh.facet_tags(), box.facet_tags()));
  for (const int dim : {0, 1, 2}) EXPECT_EQ(mesh.entities(dim).set.global_size(), box.entities(dim).set.global_size());
  const auto moment = [](const Mesh& domain, const Measure& measure) {
    const SpatialCoordinate x(domain);
    return assemble_scalar((1 + x[0] + 3 * x[1] + 7 * x[2]) * measure);
  };
  for (const GroupLabel& label : box.facet_tags())
    EXPECT_NEAR(moment(mesh, ds(label.name)), moment(box, ds(label.name)), 1e-12);
  const std::vector<std::pair<Measure, Measure>> same{{ds_t, ds(6)},
                                                      {ds_b, ds(5)},
                                                      {ds_tb, ds({5, 6})},
                                                      {ds_v, ds({1, 2, 3, 4})},
                                                      {ds("sides"), ds({1, 2, 3, 4})},
                                                      {ds_v({2, 3}), ds({2, 3})},
                                                      {ds, ds},
                                                      {ds("on_boundary"), ds},
                                                      {dS, dS}};
  for (const auto& [ours, theirs] : same) EXPECT_NEAR(moment(mesh, ours), moment(box, theirs), 1e-11);
  EXPECT_NEAR(moment(mesh, dS_h), 4 * 3 * (1 + 1.5 + 1.5), 1e-12);
  EXPECT_NEAR(moment(mesh, dS_h) + moment(mesh, dS_v), moment(box, dS), 1e-11);
}

TEST(ParallelExtrusion, AssemblesAsTheSamePrismsUnstructured) {
  const Mesh extruded = over_terrain(tagged_plate(), 9);
  expect_as_unstructured(extruded, [](const Mesh& mesh) {
    const FunctionSpace V(mesh, Lagrange(1));
    const TrialFunction u(V);
    const TestFunction v(V);
    const Function f = rough_function(V, 1), g = rough_function(V, 2);
    const Form a = (inner(grad(u), grad(v)) + f * u.dx(0) * v) * dx("steel");
    return std::vector{
        dot(assemble_vector(action(a, g)), f), dot(assemble_matrix(a) * f, g),
        assemble_scalar(exp(f) * (ds("hole") + ds("top")) + f.dx(0)('+') * dS("interface").plus_side("rubber"))};
  });
  const auto area = [](const Measure& measure) { return assemble_scalar(1 * measure); };
  const Mesh flat = ExtrudedMesh(*extruded.base(), 3);
  const double steel = area(dx(*flat.base())("steel"));
  EXPECT_NEAR(area(ds_tb(flat)("steel")), 2 * steel, 1e-12);
  EXPECT_NEAR(area(dS_h(flat)("steel")), 2 * steel, 1e-12);
  EXPECT_ERROR(area(ds_v(flat)("interface")), "interior facets");
  EXPECT_ERROR(area(dS(flat).plus_side("steel")), "horizontal facet");
}

// The kernels for upright columns must not outlive them.
TEST(ParallelExtrusion, NoticesWhenItsColumnsLean) {
  const Mesh mesh = over_terrain(unit_square(2, 1), 11);
  const FunctionSpace V(mesh, Lagrange(1));
  const Form a = TrialFunction(V).dx(0) * TestFunction(V) * dx;
  const Function one = Function(V).assign(1), x(V);
  const std::vector<FormOperator> operators{{a, Evaluation::element_matrices}, {a, Evaluation::stored_at_points}};
  for (const bool leans : {false, true}) {
    EXPECT_EQ(mesh.is_upright(), !leans);
    x.interpolate(SpatialCoordinate(mesh)[0]);
    const double volume = assemble_scalar(1 * dx(unstructured(mesh)));
    for (const FormOperator& product : operators) {
      const Vector result(V);
      product.multiply(x, result);
      EXPECT_NEAR(dot(result, one), volume, 1e-12);
    }
    const auto coordinates = mesh.coordinates().write();
    for (std::size_t k = 0; k < coordinates.size(); k += 3) coordinates[k] *= 1 + coordinates[k + 2] / 10;
  }
}

TEST(ParallelExtrusion, CouplesCellsOfMixedShapesAcrossTheirFacets) {
  expect_as_unstructured(over_terrain(test::hybrid(CellType::quadrilateral, 4), 3), [](const Mesh& mesh) {
    const Function f = rough_function(FunctionSpace(mesh, Lagrange(1)), 1);
    return std::vector{assemble_scalar(f('+') * pow(f('-'), 2) * dS.degree(3))};
  });
}

TEST(ParallelExtrusion, HoldsMixedSpacesOnACurvedPeriodicBase) {
  const auto stretched = [](const Point& x) { return Point{x[0] + 0.02 * std::sin(2 * pi * x[0])}; };
  const Mesh base = test::mapped(unit_interval(2, {.periodic = {true}}), 2, 1, stretched);
  expect_as_unstructured(ExtrudedMesh(base, 10), [](const Mesh& mesh) {
    const FunctionSpace W(mesh, Lagrange(2, {2}) * DG(0) * Real());
    const auto [u, p, r] = split<3>(TrialFunction(W));
    const auto [v, q, s] = split<3>(TestFunction(W));
    const SpatialCoordinate x(mesh);
    const Function f = Function(W).interpolate(as_vector({sin(2 * pi * x[0]) * x[1], exp(x[1]), x[0] * x[1], 2}));
    const Form cells = (div(u) * q + inner(u, v) + r * v[1] + p * s) * dx, facets = u[0] * jump(q) * dS;
    return std::vector{dot(assemble_vector(action(cells, f)), f), dot(assemble_matrix(facets) * f, f), 1.0 * W.dim()};
  });
}

TEST(ParallelExtrusion, LeavesWhatIsNotCoupledOutOfAMatrix) {
  const FunctionSpace V(ExtrudedMesh(unit_interval(5), 4), DG(0));
  const auto entries = [&](const MeasureSum& measures) {
    const Form a = jump(TrialFunction(V)) * jump(TestFunction(V)) * measures;
    const op2::Sparsity& pattern = sparsity_of(V, V, coupling_of(a));
    return world().sum<std::int64_t>(std::ssize(pattern.diagonal().values) + std::ssize(pattern.off_diagonal().values));
  };
  EXPECT_EQ(entries(dS_h), 20 + 2 * 15);
  EXPECT_EQ(entries(dS_v), 20 + 2 * 16);
  EXPECT_EQ(entries(dS_h + dS_v), 20 + 2 * 31);
}

TEST(ParallelExtrusion, BuildsShellsAndCylinders) {
  const auto on_circle = [](const Point& x) { return Point{std::cos(2 * pi * x[0]), std::sin(2 * pi * x[0])}; };
  const Mesh circle = test::mapped(unit_interval(40, {.periodic = {true}}), 3, 2, on_circle);
  const Mesh ring = ExtrudedMesh(circle, 3, {.top = 2, .extrusion_type = ExtrusionType::radial});
  EXPECT_NEAR(assemble_scalar(1 * dx(ring)), 8 * pi, 1e-4);
  const Mesh cylinder = ExtrudedMesh(circle, 2, {.layer_height = {1, 2}});
  EXPECT_NEAR(assemble_scalar(dot(CellNormal(cylinder), SpatialCoordinate(cylinder)) * dx), 6 * pi, 1e-4);

  const Mesh sphere = unit_sphere();
  const Mesh shell = ExtrudedMesh(sphere, 4, {.layer_height = 0.25, .extrusion_type = ExtrusionType::radial});
  const Expr flux = dot(SpatialCoordinate(shell), FacetNormal(shell));
  const double inside = -assemble_scalar(flux * ds_b) / 3;
  EXPECT_NEAR(inside, 4 * pi / 3, 0.2);
  EXPECT_NEAR(assemble_scalar(1 * dx(shell)), 7 * inside, 1e-10);
}

TEST(ParallelExtrusion, NestsAndLeavesRanksEmpty) {
  const Mesh strip = ExtrudedMesh(interval(2, 0, 2), 3, {.layer_height = 1});
  const Mesh brick = ExtrudedMesh(strip, 1, {.top = 4});
  EXPECT_TRUE(std::ranges::equal(brick.facet_tags(), unit_cube(1, 1, 1).facet_tags()));
  EXPECT_EQ(assemble_scalar(1 * dS_h(brick)), 0);
  expect_as_unstructured(brick, [](const Mesh& mesh) {
    const Function f = rough_function(FunctionSpace(mesh, Lagrange(2)), 1);
    return std::vector{assemble_scalar(f * (ds("back") + dS)), f.at({0.3, 2.2, 1.7})[0]};
  });
}

TEST(ParallelExtrusion, HasSeparateDegreesAndContinuityAlongTheColumns) {
  const Mesh base = test::shuffled(unit_square(3, 2, {CellType::quadrilateral})), mesh = ExtrudedMesh(base, 4);
  EXPECT_EQ(TensorProductElement(DG(2, {3}), DG(2)), DG(2, {3}));
  const auto polynomial = [](int across, int up) {
    return [=](const Point& x) { return std::pow(x[0] - 2 * x[1], across) * std::pow(x[2] + 1, up); };
  };
  for (const Element& across : {Lagrange(3), DG(0), DG(1)}) {
    for (const Element& up : {Lagrange(1), Lagrange(4), DG(2)}) {
      const FunctionSpace V(mesh, TensorProductElement(across, up));
      EXPECT_EQ(V.dim(), FunctionSpace(base, across).dim() * FunctionSpace(unit_interval(4), up).dim());
      if (across == DG(1) || up == Lagrange(1)) continue;
      const auto exact = polynomial(across.fields[0].scalar.degree, up.fields[0].scalar.degree);
      EXPECT_NEAR(Function(V).interpolate(exact).at({0.41, 0.73, 0.6})[0], exact({0.41, 0.73, 0.6}), 1e-12);
    }
  }
  // Each layer takes its own side of a step.
  const Function steps =
      Function(FunctionSpace(mesh, TensorProductElement(Lagrange(1), DG(1)))).interpolate([](const Point& x) {
        return x[0] + (x[2] < 0.5 ? 3 : 0);
      });
  EXPECT_NEAR(assemble_scalar(jump(steps) * dS_h), 3, 1e-9);
  EXPECT_NEAR(assemble_scalar(jump(steps) * dS_v), 0, 1e-9);
  EXPECT_EQ(world().sum<std::int64_t>(std::ssize(DirichletBC(steps.space(), 0, "left").unknowns())), 3 * 8);
  EXPECT_ERROR(DirichletBC(steps.space(), 0, "on_boundary"), "horizontal facets");
}

TEST(ParallelExtrusion, SolvesWithConditionsOnTheTopTheBottomAndTheSides) {
  const Mesh mesh =
      ExtrudedMesh(test::shuffled(unit_interval(5)), 9, {.layer_height = {3, 2, 1, 1, 1, 1, 1, 2, 3}, .top = 1});
  const FunctionSpace V(mesh, TensorProductElement(Lagrange(2), Lagrange(3)));
  const SpatialCoordinate x(mesh);
  const Expr exact = pow(x[0], 2) * pow(x[1], 3) + x[1];
  const TestFunction v(V);
  const Form a = inner(grad(TrialFunction(V)), grad(v)) * dx, L = -div(grad(exact)) * v * dx + exact.dx(1) * v * ds_t;
  const DirichletBC sides(V, exact, "sides"), bottom(V, exact, [](const Point& p) { return p[1] < 1e-9; });
  EXPECT_TRUE(std::ranges::equal(bottom.unknowns(), DirichletBC(V, exact, "bottom").unknowns()));
  for (const char* options : {"", "-mat_type matfree -ksp_type cg -ksp_rtol 1e-12 -ksp_max_it 40"}) {
    const Function u(V);
    solve(a == L, u, {.bcs = {sides, bottom}, .options = options});
    EXPECT_NEAR(u.at({0.5, 0.5})[0], 0.53125, 1e-9) << options;
  }
}

TEST(ParallelExtrusion, DifferentiatesTheAssembledFormWhereDegreesDiffer) {
  const FunctionSpace V(ExtrudedMesh(unit_interval(3), 2), TensorProductElement(Lagrange(1), Lagrange(3)));
  const Function u = rough_function(V, 1), direction = rough_function(V, 2);
  const Form area = sqrt(1 + inner(grad(u), grad(u))) * dx;
  const double slope = dot(assemble_vector(derivative(area, u)), direction), step = 1e-5;
  const auto after_moving = [&](double distance) {
    u.assign(u + Constant(distance) * direction);
    return assemble_scalar(area);
  };
  const double ahead = after_moving(step), behind = after_moving(-2 * step);
  EXPECT_NEAR(slope, (ahead - behind) / (2 * step), 1e-7);
}

TEST(ParallelExtrusion, DifferentiatesByAConstantWithTheRuleOfTheForm) {
  const Mesh mesh = ExtrudedMesh(unit_interval(1), 1);
  const Function u(FunctionSpace(mesh, TensorProductElement(Lagrange(1), Lagrange(3))));
  u.assign(1);
  const Constant rate(3.0);
  const Form growth = exp(rate * SpatialCoordinate(mesh)[0]) * u * dx;
  const double slope = assemble_scalar(derivative(growth, rate, 1.0)), step = 1e-5;
  const auto at = [&](double value) {
    rate.assign(value);
    return assemble_scalar(growth);
  };
  EXPECT_NEAR(slope, (at(3 + step) - at(3 - step)) / (2 * step), 1e-8);
}

TEST(ParallelExtrusion, NeedsEquallyTallColumnsAtAPeriodicSeam) {
  const Mesh base = unit_square(3, 2, {.periodic = {true, false}});
  const SpatialCoordinate x(base);
  EXPECT_ERROR(ExtrudedMesh(base, 2, {.top = 1 + x[0]}), "1 tall on one side", "2 on the other");
  const Mesh slope = ExtrudedMesh(base, 2, {.bottom = x[0], .top = 2 + x[0] + x[1] * sin(2 * pi * x[0])});
  EXPECT_FALSE(slope.has_turning_seam());

  // These tops differ only between the vertices.
  const Mesh curved = test::mapped(base, 2, 2, [](const auto& point) { return point; });
  const SpatialCoordinate y(curved);
  const Expr bulge = y[1] * (1 - y[1]) * (1 - 2 * y[1]);
  EXPECT_ERROR(ExtrudedMesh(curved, 2, {.top = 1 + y[0] * bulge}), "periodic seam");
  EXPECT_NO_THROW(ExtrudedMesh(curved, 2, {.top = 1 + bulge}));
}

TEST(ParallelExtrusion, DrawsTheSameValuesOnAnyPartition) {
  const Mesh base = tagged_plate();
  const auto drawn = [](const Mesh& below) {
    const Function f = Function(FunctionSpace(ExtrudedMesh(below, 3), Lagrange(3, {2}) * DG(0))).randomise(7, 1, 2);
    EXPECT_TRUE(std::ranges::all_of(f.dat().read(), [](double value) { return value >= 1 && value < 2; }));
    return f.at({0.11, 0.07, 0.4});
  };
  expect_close(drawn(unstructured(base)), drawn(base));
}

TEST(ParallelExtrusion, StoresUnderATenthOfTheMaps) {
  const auto bytes = [](const Mesh& mesh, const Element& element) {
    const Layout& layout = FunctionSpace(mesh, element).layout();
    std::vector<op2::Map> maps{mesh.blocks()[0].vertices, layout.cell_nodes[0]};
    std::ranges::copy(facet_layout_of(mesh, layout).facet_nodes, std::back_inserter(maps));
    std::int64_t total = 0;
    for (const InteriorFacets& facets : mesh.interior_facets()) maps.push_back(facets.cells);
    for (const op2::Map& map : maps)
      total += static_cast<std::int64_t>(map.stored().size_bytes() + map.offsets().size_bytes());
    for (const InteriorFacetGroup& group : mesh.interior_facets({}, {}))
      total += group.facets.elements() != nullptr ? 4 * std::ssize(*group.facets.elements()) : 0;
    return world().sum(total);
  };
  const Mesh mesh = ExtrudedMesh(tagged_plate(), 20), twin = unstructured(mesh);
  for (const Element& element : {Lagrange(1), DG(1), Lagrange(2, {3}) * Lagrange(1)})
    EXPECT_LT(15 * bytes(mesh, element), bytes(twin, element)) << to_string(element);
}

TEST(ParallelExtrusion, RefusesWhatHasNoMeaning) {
  const Mesh base = unit_square(2, 2), mesh = ExtrudedMesh(base, 2);
  const Mesh sphere = unit_sphere();
  constexpr ExtrusionType radial = ExtrusionType::radial;
  EXPECT_ERROR(ExtrudedMesh(base, 0), "at least one layer");
  EXPECT_ERROR(ExtrudedMesh(base, 1 << 30), "limit");
  EXPECT_ERROR(ExtrudedMesh(mesh, 2), "3 dimensions");
  EXPECT_ERROR(ExtrudedMesh(sphere, 2), "radial");
  EXPECT_ERROR(ExtrudedMesh(base, 2, {.extrusion_type = radial}), "fills its 2 dimensions");
  EXPECT_ERROR(ExtrudedMesh(sphere, 2, {.bottom = -1.5, .extrusion_type = radial}), "touch the origin");
  const Mesh aside = test::mapped(sphere, 1, 3, [](const Point& x) { return Point{x[0] + 3.1, x[1], x[2]}; });
  EXPECT_ERROR(ExtrudedMesh(aside, 2, {.extrusion_type = radial}), "overlap");
  EXPECT_ERROR(ExtrudedMesh(base, 2, {.layer_height = {1, 2, 3}}), "as many heights, not 3");
  EXPECT_ERROR(ExtrudedMesh(base, 2, {.layer_height = {1, -1}}), "layer 1");
  EXPECT_ERROR(ExtrudedMesh(base, 2, {.layer_height = {1, 1e-20}}), "too thin");
  EXPECT_ERROR(ExtrudedMesh(base, 2, {.bottom = 2, .top = 1}), "from 2 to 1");
  EXPECT_ERROR(ExtrudedMesh(base, 2, {.top = Function(FunctionSpace(base, DG(0)))}), "must be continuous");
  EXPECT_ERROR(ExtrudedMesh(base, 2, {.top = SpatialCoordinate(mesh)[2]}), "top of an extruded mesh",
               "mesh of its space");
  EXPECT_ERROR(refine(mesh), "refine its base");
  EXPECT_ERROR(FunctionSpace(mesh, RT(1)), "prism");
  EXPECT_ERROR(FunctionSpace(base, TensorProductElement(DG(1), DG(2))), "needs an extruded mesh");
  EXPECT_ERROR(TensorProductElement(RT(1), DG(0)), "not RT(1)");
  EXPECT_ERROR(TensorProductElement(DG(1), DG(0, {2})), "must be scalar");
  EXPECT_ERROR(assemble_scalar(1 * ds_t(base)), "need an extruded mesh");
  EXPECT_ERROR(assemble_scalar(1 * dS_v(base)), "need an extruded mesh");
  EXPECT_ERROR(assemble_scalar(1 * ds_v(mesh)("top")), "ds_b and ds_t");
  EXPECT_ERROR(assemble_scalar(1 * ds_t(mesh)("left")), "no cell tag");
  EXPECT_ERROR(assemble_scalar(1 * dS(mesh)("top")), "exterior facets");
  EXPECT_ERROR(assemble_scalar(1 * dS_v(mesh)("left")), "exterior facets");
}

}  // namespace
}  // namespace weft
