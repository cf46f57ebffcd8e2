// Meshes of cells other than straight simplices, without forms.
#include <weft/mesh/generators.hpp>

#include "mesh/measures.hpp"
#include "support/errors.hpp"
#include "support/meshes.hpp"

namespace weft {
namespace {

TEST(ParallelLattices, HaveTheirEntitiesAndSidesWhenShuffledAndRefined) {
  struct Case {
    CellType type;
    std::int64_t edges, faces, top;
  };
  // Of 4 x 6 x 4 bricks.
  for (const auto& [type, edges, faces, top] :
       {Case{CellType::hexahedron, 430, 352, 24}, Case{CellType::prism, 550, 568, 48}}) {
    const Mesh mesh = refine(test::shuffled(unit_cube(2, 3, 2, {type})));
    EXPECT_EQ(mesh.vertices().global_size(), 175);
    EXPECT_EQ(mesh.entities(1).set.global_size(), edges);
    EXPECT_EQ(mesh.entities(2).set.global_size(), faces);
    EXPECT_EQ(test::count(mesh.exterior_facets()), 2 * top + 80);
    EXPECT_EQ(test::count(mesh.exterior_facets("top")), top);
    const auto x = mesh.coordinates().read_with_ghosts();
    for (const FacetGroup& group : mesh.facets("back")) {
      for (std::int32_t k = 0; k < group.cells.size(); ++k) {
        for (const int corner : entity_vertices(type, 2)[group.local_facet])
          EXPECT_EQ(x[3 * mesh.blocks()[0].vertices.row(group.cells[k])[corner] + 1], 1);
      }
    }
    EXPECT_EQ(test::count(mesh.facets("back")), 16);
  }
  const Mesh ring = refine(unit_cube(3, 3, 2, {.cell = CellType::hexahedron, .periodic = {true, true}}));
  EXPECT_EQ(ring.vertices().global_size(), 6 * 6 * 5);
  EXPECT_EQ(test::count(ring.exterior_facets()), test::count(ring.exterior_facets({"top", "bottom"})));
  EXPECT_ERROR(unit_square(2, 2, {CellType::prism}), "in 2D cannot have prism cells");
}

TEST(ParallelMeshArrays, JoinPeriodicPairs) {
  MeshArrays line{.geometric_dimension = 1,
                  .coordinates = {0, 1, 2, 4},
                  .cells = {{CellType::interval, {0, 1, 1, 2, 2, 3}}},
                  .facet_groups = {{1, "end", {3}}},
                  .periodic_pairs = {{3, 0}}};
  const Mesh ring(line);
  EXPECT_EQ(ring.vertices().global_size(), 3);
  EXPECT_EQ(test::count(ring.facets("end")), 2);
  EXPECT_TRUE(world().any(ring.locate(std::array{3.5}).has_value()));
  line.periodic_pairs = {{1, 0}};
  EXPECT_ERROR(Mesh{line}, "vertices 0 and 1 are both in cell 0");
  line.periodic_pairs = {{7, 0}};
  EXPECT_ERROR(Mesh{line}, "vertex 7, which is in no cell");
}

TEST(ParallelLattices, AreToriWithTwoBricksAcross) {
  using enum CellType;
  struct Case {
    CellType type;
    std::vector<std::int64_t> entities;  // for each brick, by dimension
  };
  for (const auto& [type, entities] :
       {Case{interval, {1}}, Case{triangle, {1, 3}}, Case{quadrilateral, {1, 2}}, Case{tetrahedron, {1, 7, 12}},
        Case{hexahedron, {1, 3, 3}}, Case{prism, {1, 4, 5}}}) {
    const int dim = dimension(type);
    const LatticeOptions options{type, {true, dim > 1, dim > 2}};
    Mesh mesh = test::shuffled(dim == 1   ? unit_interval(2, options)
                               : dim == 2 ? unit_square(2, 2, options)
                                          : unit_cube(2, 2, 2, options));
    for (int level = 1; level <= 3; ++level) {
      if (level > 1) mesh = refine(mesh);
      for (int d = 0; d < dim; ++d)
        EXPECT_EQ(mesh.entities(d).set.global_size(), entities[d] << level * dim) << name(type);
      EXPECT_TRUE(mesh.exterior_facets().empty());
      EXPECT_FALSE(mesh.has_turning_seam());
    }
  }
}

/// Two by two squares, with the vertices 0 1 2 at the bottom and 6 7 8 at the top.
MeshArrays four_squares(std::vector<std::array<std::int64_t, 2>> pairs) {
  return {.geometric_dimension = 2,
          .coordinates = {0, 0, 1, 0, 2, 0, 0, 1, 1, 1, 2, 1, 0, 2, 1, 2, 2, 2},
          .cells = {{CellType::quadrilateral, {0, 1, 4, 3, 1, 2, 5, 4, 3, 4, 7, 6, 4, 5, 8, 7}}},
          .facet_groups = {{1, "first", {0, 1}}, {2, "bottom", {0, 1, 2, 1}}, {3, "seam", {5, 2}}},
          .periodic_pairs = std::move(pairs)};
}

TEST(ParallelMeshArrays, KeepApartTaggedFacetsWithTheSameVertices) {
  const Mesh tube(four_squares({{2, 0}, {5, 3}, {8, 6}}));
  for (const Mesh& mesh : {tube, test::shuffled(tube)}) {
    EXPECT_EQ(test::count(mesh.exterior_facets()), 4);
    EXPECT_EQ(test::count(mesh.exterior_facets("bottom")), 2);
    EXPECT_EQ(test::count(mesh.exterior_facets("first")), 1);
    EXPECT_EQ(test::count(refine(mesh).facets("seam")), 4);
    const op2::Subset& cells = mesh.facets("first")[0].cells;
    for (std::int32_t k = 0; k < cells.size(); ++k) EXPECT_EQ(mesh.cell_numbers(0)[cells[k]], 0);
  }
  MeshArrays slice = tube.slice();
  slice.facet_groups[0].vertex_shifts.clear();
  EXPECT_ERROR(Mesh::from_slices(slice), "0 shifts are given where 2 are needed");
}

TEST(ParallelMeshArrays, RefuseNarrowSeamsThatTurn) {
  // A half turn about vertex 1 and a flip, whose vertices all lie whole periods apart.
  EXPECT_ERROR(Mesh(four_squares({{0, 2}})), "fewer than 3 cells apart", "translations");
  EXPECT_ERROR(Mesh(four_squares({{0, 8}, {3, 5}, {6, 2}})), "fewer than 3 cells apart", "translations");
}

TEST(ParallelMeshArrays, RefuseCellsThatAreTangledOrDoNotFit) {
  const std::vector<double> square{0, 0, 1, 0, 1, 1, 0, 1};
  EXPECT_ERROR(Mesh({2, square, {{CellType::quadrilateral, {0, 1, 3, 2}, {7}}}}), "cell 7 is tangled");
  EXPECT_ERROR(Mesh({2, {0, 0, 1, 0, 0.3, 0.3, 0, 1}, {{CellType::quadrilateral, {0, 1, 2, 3}}}}), "cell 0 is tangled");
  EXPECT_NO_THROW(Mesh({2, {0, 0, 1, 0, 0.5, 0.5, 0, 1}, {{CellType::quadrilateral, {0, 1, 2, 3}}}}));
  EXPECT_ERROR(Mesh({2, square, {{CellType::triangle, {0, 1, 2, 0, 1, 3}}}}), "cells 0 and 1 lie on the same side");
  EXPECT_ERROR(Mesh({3,
                     {0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 1, 0, 1, 0, 1, 1, 0, -1, 0},
                     {{CellType::prism, {0, 1, 2, 3, 4, 5}}, {CellType::tetrahedron, {0, 1, 3, 6}}}}),
               "half a quadrilateral of cell 0");

  MeshArrays curved{
      .geometric_dimension = 2,
      .cells = {{CellType::triangle, {0, 1, 2, 3, 2, 1}, {}, {0, 0, 1, 0, 0, 1, 0.6, 0.6, 0, 0.5, 0.5, 0,
                                                              1, 1, 0, 1, 1, 0, 0.6, 0.6, 1, 0.5, 0.5, 1}}},
      .geometry_degree = 2};
  EXPECT_EQ(Mesh(curved).coordinates().set().global_size(), 9);
  curved.cells[0].points[6] = 0.61;
  EXPECT_ERROR(Mesh{curved}, "disagree on where its point 3 lies");
  curved.cells[0].points[6] = -0.6;
  EXPECT_ERROR(Mesh{curved}, "cell 0 is tangled");
  curved.cells[0].points.pop_back();
  EXPECT_ERROR(Mesh{curved}, "need 6 points of 2 coordinates each");
}

}  // namespace
}  // namespace weft
