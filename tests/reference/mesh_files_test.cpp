// Mesh files against the counts and measures that Gmsh finds in them.
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include <weft/forms/elements/reference_element.hpp>
#include <weft/mesh/cell_shape.hpp>
#include <weft/weft.hpp>

#include "mesh/measures.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/meshes.hpp"

namespace weft::test {
namespace {

struct Totals {
  void operator+=(const Totals& other) {
    count += other.count;
    measure += other.measure;
    moment += other.moment;
  }

  std::int64_t count = 0;
  double measure = 0;
  double moment = 0;  ///< the sum of the means of |x|^2 over reference cells, which inner nodes change too
};

/// Of one entity of each of some cells.
Totals totals_of(const Mesh& mesh, int block, const op2::Subset& cells, int dim, int entity) {
  using namespace meshing;
  const auto coordinates = mesh.coordinates().read_with_ghosts();
  const CellShapes shapes = shapes_of(mesh, block, {coordinates.data(), coordinates.size()});
  const CellType type = shapes.element().type();
  const bool has_roots = dim < mesh.geometric_dimension() && !mesh.is_affine();
  const QuadratureRule rule =
      quadrature_rule(entity_type(type, dim, entity), has_roots ? 40 : 3 * mesh.geometry_degree());
  const Embedding embedding(type, dim, entity);
  double measure = 0, moment = 0, all_weights = 0;
  for (std::size_t q = 0; q < rule.weights.size(); ++q) {
    Point point{};
    std::copy_n(rule.points.data() + q * dim, dim, point.begin());
    const GeometryElement::Basis basis = shapes.element().evaluate(embedding(point));
    all_weights += rule.weights[q];
    for (std::int32_t i = 0; i < cells.size(); ++i) {
      const CellShape shape(shapes, cells[i]);
      const Frame frame = shape.frame(basis);
      const auto tangent = [&](int axis) {
        const Point& step = embedding.axis(axis);
        return step[0] * frame.tangents[0] + step[1] * frame.tangents[1] + step[2] * frame.tangents[2];
      };
      const Point span = dim == 2 ? cross(tangent(0), tangent(1)) : tangent(0), x = shape.position(basis);
      measure += rule.weights[q] * (dim == 0 ? 1 : dim == 3 ? std::abs(frame.determinant) : std::sqrt(dot(span, span)));
      moment += rule.weights[q] * dot(x, x);
    }
  }
  return {cells.global_size(), world().sum(measure), world().sum(moment) / all_weights};
}

Totals cell_totals(const Mesh& mesh, std::optional<int> tag = {}) {
  Totals sum;
  for (int b = 0; b < std::ssize(mesh.blocks()); ++b)
    sum += totals_of(mesh, b, tag ? mesh.cells(*tag)[b] : op2::Subset(mesh.blocks()[b].cells), mesh.dimension(), 0);
  return sum;
}

Totals facet_totals(const Mesh& mesh, int tag) {
  Totals sum;
  for (const FacetGroup& group : mesh.facets(tag))
    sum += totals_of(mesh, group.block, group.cells, mesh.dimension() - 1, group.local_facet);
  return sum;
}

void expect_close(double value, const nlohmann::json& expected) {
  EXPECT_NEAR(value, expected.get<double>(), 1e-10 * expected.get<double>());
}

void expect_groups(const Mesh& mesh, const nlohmann::json& groups) {
  std::vector<GroupLabel> cell_tags, facet_tags;
  for (const nlohmann::json& group : groups) {
    const int dim = group.at("dimension"), tag = group.at("tag");
    if (dim < mesh.dimension() - 1) continue;
    SCOPED_TRACE(group.dump());
    const bool of_cells = dim == mesh.dimension();
    (of_cells ? cell_tags : facet_tags).push_back({tag, group.at("name")});
    const Totals found = of_cells ? cell_totals(mesh, tag) : facet_totals(mesh, tag);
    const int sides = found.count == group.at("element_count") || of_cells ? 1 : 2;  // interior facets have two
    EXPECT_EQ(found.count, sides * group.at("element_count").get<int>());
    expect_close(found.measure / sides, group.at("measure"));
  }
  EXPECT_TRUE(std::ranges::is_permutation(mesh.cell_tags(), cell_tags));
  EXPECT_TRUE(std::ranges::is_permutation(mesh.facet_tags(), facet_tags));
}

void expect_cells(const Mesh& mesh, const nlohmann::json& entry) {
  EXPECT_EQ(mesh.dimension(), entry.at("topological_dimension"));
  EXPECT_EQ(mesh.geometric_dimension(), entry.at("geometric_dimension"));
  EXPECT_EQ(mesh.geometry_degree(), entry.at("geometric_order"));
  const Totals found = cell_totals(mesh);
  EXPECT_EQ(found.count, entry.at("num_distinct_cells"));
  expect_close(found.measure, entry.at("total_measure"));
  if (entry.contains("reference_moment")) expect_close(found.moment, entry.at("reference_moment"));
}

void check_file(const std::filesystem::path& file, const nlohmann::json& entry) {
  SCOPED_TRACE(file.filename().string());
  testing::internal::CaptureStderr();
  std::optional<Mesh> open;
  EXPECT_NO_THROW(open = read_mesh(file, {.periodic = false}));
  const std::string warnings = testing::internal::GetCapturedStderr();
  if (!open) return;
  EXPECT_EQ(warnings.empty(), world().rank() != 0 || entry.at("num_nodes_in_no_cell") == 0) << warnings;
  EXPECT_FALSE(open->is_periodic());
  expect_cells(*open, entry);
  expect_groups(*open, entry.at("physical_groups"));
  if (!entry.at("periodic").get<bool>()) return;

  const Mesh joined = read_mesh(file);
  EXPECT_TRUE(joined.is_periodic());
  expect_cells(joined, entry);
  if (entry.contains("joined_facets")) {
    EXPECT_EQ(count(open->exterior_facets()) - count(joined.exterior_facets()), entry.at("joined_facets"));
  }
}

void check_manifest(const std::filesystem::path& folder) {
  const nlohmann::json manifest = nlohmann::json::parse(read_text(folder / "manifest.json"));
  EXPECT_FALSE(manifest.at("meshes").empty());
  for (const nlohmann::json& entry : manifest.at("meshes"))
    check_file(folder / entry.at("file").get<std::string>(), entry);
}

TEST(ParallelMeshFiles, OfEveryTypeAndOrderHaveTheMeasuresThatGmshFinds) { check_manifest(data_file("written")); }

class ParallelPublicMeshes : public testing::Test {
 protected:
  static std::filesystem::path folder() { return source_directory() / "../shared/reference/public_meshes"; }
  static Mesh read(const char* name) { return read_mesh(folder() / name); }
  static double size_of(const Mesh& mesh, const Measure& measure) { return assemble_scalar(Expr(1) * measure(mesh)); }

  void SetUp() override {
    if (!std::filesystem::exists(folder())) GTEST_SKIP() << folder() << " is absent";
  }
};

TEST_F(ParallelPublicMeshes, AgreeWithTheirManifest) { check_manifest(folder()); }

TEST_F(ParallelPublicMeshes, HaveOneUnknownForPairedNodes) {
  const Mesh sector = read("mfem_periodic-annulus-sector.msh");
  EXPECT_NEAR(size_of(sector, dx), 1.5707951876090598, 1e-12);
  EXPECT_EQ(FunctionSpace(sector, Lagrange(1)).dim(), 20 - 3);  // two edges lie on each straight side
  EXPECT_EQ(count(sector.exterior_facets()), 3 + 5);
}

TEST_F(ParallelPublicMeshes, MayHaveEdgesToBothCopiesOfAVertex) {
  const Mesh coarse = read("petsc_gmsh-3d-binary-64.msh");
  for (const Mesh& mesh : {coarse, shuffled(coarse), refine(coarse)}) {
    const auto size = [&](int dim) { return mesh.entities(dim).set.global_size(); };
    const std::int64_t cells = mesh.blocks()[0].cells.global_size();
    EXPECT_EQ(size(0) - size(1) + size(2) - cells, 0);  // of a solid torus
    EXPECT_EQ(2 * size(2), 4 * cells + count(mesh.exterior_facets("boundary")));
    EXPECT_EQ(count(mesh.exterior_facets()), count(mesh.exterior_facets("boundary")));
    EXPECT_EQ(FunctionSpace(mesh, Lagrange(3)).dim(), size(0) + 2 * size(1) + size(2));
    EXPECT_NEAR(facet_totals(mesh, 1).measure, 4, 1e-12);
    EXPECT_FALSE(mesh.has_turning_seam());
  }
}

TEST_F(ParallelPublicMeshes, ListTheValidTagsAndMayRunClockwise) {
  const Mesh mesh = read("petsc_square_bin_physnames.msh");
  const FunctionSpace V(mesh, Lagrange(1));
  for (const Tags& wrong : {Tags(99), Tags("botom"), Tags(9)}) {
    EXPECT_ERROR(size_of(mesh, ds(wrong)), "5 (\"bottom\")");
    EXPECT_ERROR(DirichletBC(V, 0, wrong), "5 (\"bottom\")");
  }
  EXPECT_ERROR(mesh.facets(9), "a tag of cells");
  EXPECT_NEAR(size_of(mesh, ds("bottom")), 1, 1e-12);
  EXPECT_NEAR(size_of(mesh, dx), 1, 1e-12);
  EXPECT_NEAR(assemble_scalar(dot(SpatialCoordinate(mesh), FacetNormal(mesh)) * ds), 2, 1e-12);
}

TEST_F(ParallelPublicMeshes, TellInteriorFacetsFromExteriorOnes) {
  const Mesh mesh = read("firedrake_square_with_embedded_line.msh");
  EXPECT_ERROR(size_of(mesh, ds(5)), "10 interior facets");
  EXPECT_NEAR(size_of(mesh, dS(5)), 1, 1e-12);
  EXPECT_NEAR(size_of(mesh, ds), 4, 1e-12);
}

TEST_F(ParallelPublicMeshes, GiveNoUnknownToAStrayPoint) {
  const Mesh mesh = read("firedrake_broken_rogue_point.msh");
  const FunctionSpace V(mesh, Lagrange(1));
  EXPECT_EQ(V.dim(), 5);
  const Function u(V);
  solve(TrialFunction(V) * TestFunction(V) * dx == TestFunction(V) * dx, u);
  EXPECT_NEAR(assemble_scalar(u * dx), 0.25, 1e-12);
}

TEST_F(ParallelPublicMeshes, HoldCubicsWhateverTheirNodeNumbers) {
  for (const char* name : {"firedrake_cube_hex.msh", "petsc_square_quad.msh"}) {
    const Mesh mesh = shuffled(read(name));
    const SpatialCoordinate x(mesh);
    const Expr cubic = pow(0.3 + x[0] - 0.7 * x[1] + 0.4 * x[mesh.dimension() - 1], 3);
    EXPECT_LT(errornorm(cubic, Function(FunctionSpace(mesh, Lagrange(3))).interpolate(cubic), Norm::L2, dx.degree(4)),
              1e-12)
        << name;
    EXPECT_ERROR(FunctionSpace(mesh, RT(1)), "needs triangles or tetrahedra");
    EXPECT_ERROR(FunctionSpace(mesh, N1curl(1)), "needs triangles or tetrahedra");
  }
}

}  // namespace
}  // namespace weft::test
