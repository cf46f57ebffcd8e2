#include "mesh/measures.hpp"
#include "support/errors.hpp"

#include <weft/mesh/generators.hpp>
#include <weft/mesh/hilbert.hpp>
#include <weft/mesh/routing.hpp>

#include <algorithm>
#include <map>
#include <numeric>
#include <random>
#include <set>

namespace weft::test {
namespace {

using meshing::join_lists;
using Numbers = std::vector<std::int64_t>;

/// The whole mesh, on every rank.
MeshArrays whole(const Mesh& mesh) {
  MeshArrays all = mesh.slice();
  all.coordinates = join_lists(all.coordinates);
  all.vertex_numbers = join_lists(all.vertex_numbers);
  all.cells[0].vertices = join_lists(all.cells[0].vertices);
  all.cells[0].numbers = join_lists(all.cells[0].numbers);
  for (TaggedCells& group : all.cell_groups) group.cells = join_lists(group.cells);
  for (TaggedFacets& group : all.facet_groups) group.vertices = join_lists(group.vertices);
  return all;
}

/// A mesh with the order of everything taken out.
struct Canonical {
  explicit Canonical(const MeshArrays& all) {
    const auto sorted = [](auto first, int length) { return std::set<std::int64_t>(first, first + length); };
    const int dim = all.geometric_dimension;
    for (int v = 0; v < std::ssize(all.vertex_numbers); ++v) {
      points.emplace(all.vertex_numbers[v],
                     std::vector(all.coordinates.begin() + v * dim, all.coordinates.begin() + (v + 1) * dim));
    }
    const CellArray& array = all.cells[0];
    for (int c = 0; c < std::ssize(array.numbers); ++c)
      cells.emplace(array.numbers[c], sorted(array.vertices.begin() + c * (dim + 1), dim + 1));
    for (const TaggedCells& group : all.cell_groups) {
      for (const std::int64_t cell : group.cells) members.insert({group.number, "cell " + group.name, {cell}});
    }
    for (const TaggedFacets& group : all.facet_groups) {
      for (auto facet = group.vertices.begin(); facet != group.vertices.end(); facet += dim) {
        members.insert({group.number, "facet " + group.name, sorted(facet, dim)});
      }
    }
  }
  bool operator==(const Canonical&) const = default;

  std::multimap<std::int64_t, std::vector<double>> points;
  std::multimap<std::int64_t, std::set<std::int64_t>> cells;
  std::multiset<std::tuple<int, std::string, std::set<std::int64_t>>> members;
};

Mesh unit_mesh(int dim, int n) {
  return dim == 1 ? unit_interval(n) : dim == 2 ? unit_square(n, n) : unit_cube(n, n, n);
}

/// A unit mesh of an even size with scattered numbers and cells in random orientations. The cells of x < 1/2 are group
/// 1, and the facets at x = 1/2 group 7.
MeshArrays shuffled(int dim, int n) {
  MeshArrays all = whole(unit_mesh(dim, n));
  CellArray& cells = all.cells[0];
  all.cell_groups = {{1, "half"}};
  all.facet_groups.push_back({7, "cut"});
  for (std::int64_t c = 0; c < std::ssize(cells.numbers); ++c) {
    const auto row = std::span(cells.vertices).subspan(c * (dim + 1), dim + 1);
    std::shuffle(row.begin(), row.end(), std::mt19937(cells.numbers[c]));
    cells.numbers[c] = 5 + 3 * (cells.numbers[c] * 7919 % 10007);
    if (std::ranges::any_of(row, [&](std::int64_t v) { return v % (n + 1) > n / 2; })) continue;
    all.cell_groups[0].cells.push_back(cells.numbers[c]);
    const auto on_cut = [&](std::int64_t v) { return v % (n + 1) == n / 2; };
    if (std::ranges::count_if(row, on_cut) == dim)
      std::ranges::copy_if(row, std::back_inserter(all.facet_groups.back().vertices), on_cut);
  }
  const auto scatter = [](Numbers& numbers) {
    for (std::int64_t& number : numbers) number = (std::int64_t{1} << 40) + 7 * (number * 7919 % 10007);
  };
  scatter(all.vertex_numbers);
  scatter(cells.vertices);
  for (TaggedFacets& group : all.facet_groups) scatter(group.vertices);
  return all;
}

/// Deals rows out like cards, starting at rank `first`.
template <class T>
void deal(std::vector<T>& values, std::size_t width, std::size_t first) {
  std::vector<T> own;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (static_cast<int>((first + i / width) % world().size()) == world().rank()) own.push_back(values[i]);
  }
  values = own;
}

MeshArrays dealt(MeshArrays all) {
  const int dim = all.geometric_dimension;
  deal(all.coordinates, dim, 0);
  deal(all.vertex_numbers, 1, 0);
  deal(all.cells[0].vertices, dim + 1, 1);
  deal(all.cells[0].numbers, 1, 1);
  for (TaggedCells& group : all.cell_groups) deal(group.cells, 1, 2);
  for (TaggedFacets& group : all.facet_groups) deal(group.vertices, dim, 3);
  std::erase_if(all.facet_groups, [](const TaggedFacets& group) { return group.vertices.empty(); });
  return all;
}

/// Each global index stands for one set of vertices on all ranks, and owned entities go by first touch.
void expect_consistent_entities(const Mesh& mesh, int dim) {
  const CellBlock& block = mesh.blocks()[0];
  const Entities& entities = mesh.entities(dim);
  std::vector<std::array<std::int64_t, 4>> seen;
  std::int32_t touched = 0;
  for (std::int32_t cell = 0; cell < block.cells.size(); ++cell) {
    for (int local = 0; const std::int32_t entity : entities.from_cells[0].row(cell)) {
      if (entity < entities.set.size()) {
        EXPECT_LE(entity, touched);
        touched = std::max(touched, entity + 1);
      }
      seen.push_back({entities.set.global_index(entity)});
      for (int i = 0; const int corner : entity_vertices(block.type, dim)[local])
        seen.back()[++i] = mesh.vertex_numbers()[block.vertices.row(cell)[corner]];
      ++local;
    }
  }
  EXPECT_EQ(touched, entities.set.size());
  EXPECT_GE(entities.from_cells[0].core_size(), block.vertices.core_size());
  std::set<std::array<std::int64_t, 4>> with_index, without;
  for (auto entry : join_lists(seen)) {
    with_index.insert(entry);
    entry[0] = 0;
    without.insert(entry);
  }
  EXPECT_EQ(std::ssize(with_index), entities.set.global_size());
  EXPECT_EQ(std::ssize(without), entities.set.global_size());
}

/// What the header promises, for any mesh of the unit interval, square or cube.
void expect_valid_unit_mesh(const Mesh& mesh) {
  const int dim = mesh.dimension();
  const CellBlock& block = mesh.blocks()[0];
  for (std::int32_t cell = 0; cell < block.cells.size(); ++cell) {
    const auto row = block.vertices.row(cell);
    EXPECT_TRUE(std::ranges::is_sorted(row, {}, [&](std::int32_t v) { return mesh.vertex_numbers()[v]; }));
    EXPECT_EQ(std::ranges::max(row) < mesh.vertices().size(), cell < block.vertices.core_size());
  }
  const double share = static_cast<double>(cell_count(mesh)) / world().size();
  EXPECT_LE(block.cells.size(), std::max(1.05 * share, std::ceil(share)));

  std::int64_t euler = dim % 2 == 0 ? cell_count(mesh) : -cell_count(mesh);
  for (int d = 0; d < dim; ++d) {
    expect_consistent_entities(mesh, d);
    euler += (d % 2 == 0 ? 1 : -1) * mesh.entities(d).set.global_size();
  }
  EXPECT_EQ(euler, 1);
  EXPECT_NEAR(volume(mesh), 1, 1e-12);
  EXPECT_NEAR(area(mesh, mesh.exterior_facets()), 2 * dim, 1e-12);

  const auto x = mesh.coordinates().read_with_ghosts();
  for (int side = 0; side < 2 * dim; ++side) {
    EXPECT_NEAR(area(mesh, mesh.exterior_facets(side + 1)), 1, 1e-12);
    for (const FacetGroup& group : mesh.exterior_facets(side + 1)) {
      for (std::int32_t i = 0; i < group.cells.size(); ++i) {
        for (const int corner : entity_vertices(block.type, dim - 1)[group.local_facet]) {
          EXPECT_EQ(x[block.vertices.row(group.cells[i])[corner] * dim + side / 2], side % 2);
        }
      }
    }
  }
}

void expect_halves(const Mesh& mesh) {
  expect_valid_unit_mesh(mesh);
  EXPECT_NEAR(volume(mesh, "half"), 0.5, 1e-12);
  EXPECT_NEAR(area(mesh, mesh.facets("cut")), 2, 1e-12);
  EXPECT_ERROR(mesh.exterior_facets({1, 7}), "7 (\"cut\")", "interior");
}

/// The number of the cell that holds a point, or -1.
std::int64_t cell_at(const Mesh& mesh, const std::vector<double>& point, double tolerance = 1e-14) {
  const std::optional<PointInCell> found = mesh.locate(point);
  EXPECT_LE(world().sum<std::int32_t>(found ? 1 : 0), 1);
  const auto x = mesh.coordinates().read_with_ghosts();
  const int dim = mesh.dimension();
  for (int axis = 0; found && axis < dim; ++axis) {
    const auto row = mesh.blocks()[0].vertices.row(found->cell);
    double mapped = x[row[0] * dim + axis];
    for (int i = 0; i < dim; ++i) {
      EXPECT_GT(found->reference[i], -1e-4);
      mapped += found->reference[i] * (x[row[i + 1] * dim + axis] - x[row[0] * dim + axis]);
    }
    EXPECT_NEAR(mapped, point[axis], tolerance);
  }
  return world().max<std::int64_t>(found ? mesh.cell_numbers(0)[found->cell] : -1);
}

MeshArrays two_triangles() {
  return {.geometric_dimension = 2,
          .coordinates = {0, 0, 1, 0, 0, 1, 1, 1},
          .cells = {{CellType::triangle, {0, 1, 3, 3, 2, 0}}}};
}

TEST(HilbertCurve, VisitsEachPointOfAGridOnceInUnitSteps) {
  for (const auto& [dim, bits] : {std::pair{1, 9}, {2, 16}, {3, 18}}) {
    const int side = 1 << bits / dim;
    const meshing::HilbertCurve curve(dim, {{0, 0, 0}, {1.0 * side, 1.0 * side, 1.0 * side}}, bits);
    std::vector<std::array<int, 3>> path(1 << bits, {-9, -9, -9});
    for (int i = 0; i < 1 << bits; ++i) {
      const std::array at{i % side, i / side % side, i / side / side};
      path.at(curve.position({at[0] + 0.5, at[1] + 0.5, at[2] + 0.5})) = at;
    }
    const auto jumps = [](auto& a, auto& b) {
      return std::abs(a[0] - b[0]) + std::abs(a[1] - b[1]) + std::abs(a[2] - b[2]) != 1;
    };
    EXPECT_TRUE(std::ranges::adjacent_find(path, jumps) == path.end()) << dim;
  }
}

TEST(HilbertCurve, OrdersTheFineCornerOfAGradedMesh) {
  std::vector<double> x{1e12};
  std::vector<std::int32_t> cells;
  for (int i = 0; i <= 3000; ++i) x.push_back(i);
  for (int i = 0; i < 3000; ++i) cells.insert(cells.end(), {1 + i * 7 % 3000, 2 + i * 7 % 3000});
  const auto order = meshing::curve_order(meshing::CellShapes::from_vertices(CellType::interval, {1, x}, cells));
  EXPECT_TRUE(std::ranges::is_sorted(order, {}, [&](std::int32_t cell) { return cells[2 * cell]; }));
}

TEST(ParallelGenerators, MakeValidMeshesOfAnySize) {
  for (const Mesh& mesh : {unit_interval(1), unit_interval(37), unit_square(1, 1), unit_square(13, 7),
                           unit_cube(1, 1, 1), unit_cube(3, 5, 4)}) {
    expect_valid_unit_mesh(mesh);
  }
}

TEST(ParallelGenerators, NumberLexicographicallyAndCutAlongTheMainDiagonal) {
  const Canonical strip(whole(rectangle(2, 1, {-1, 2}, {3, 5})));
  EXPECT_EQ(strip.cells, (decltype(strip.cells){{0, {0, 1, 4}}, {1, {0, 3, 4}}, {2, {1, 2, 5}}, {3, {1, 4, 5}}}));
  EXPECT_EQ(strip.points.find(4)->second, (std::vector<double>{1, 5}));
  const Mesh brick = box(1, 1, 1, {0, 0, 0}, {2, 3, 5});
  const Canonical corners(whole(brick));
  for (const auto& [number, vertices] : corners.cells) EXPECT_TRUE(vertices.contains(0) && vertices.contains(7));
  EXPECT_NEAR(area(brick, brick.facets({"left", "back", "top"})), 15 + 10 + 6, 1e-12);
}

TEST(ParallelGenerators, RefuseImpossibleSizes) {
  EXPECT_ERROR(unit_square(3, 0), "at least 1", "y");
  EXPECT_ERROR(interval(3, 1, 1), "increasing");
  EXPECT_ERROR(interval(3, 0, NAN), "finite");
  EXPECT_ERROR(interval(1000, 1e15, 1e15 + 1), "double precision");
  EXPECT_ERROR(unit_cube(100000, 100000, 100000), "limit");
  EXPECT_ERROR(unit_cube(1LL << 40, 1LL << 40, 1LL << 40), "cannot have");
}

TEST(ParallelPartition, KeepsBordersShortAndSharesThemEvenly) {
  const Mesh generated = unit_square(48, 48);
  for (const Mesh& mesh : {generated, Mesh(whole(generated)), Mesh::from_slices(dealt(whole(generated)))}) {
    const op2::Set& vertices = mesh.vertices();
    EXPECT_LE(std::ssize(vertices.ghosts()), 2 * 48);
    EXPECT_LE(vertices.size(), 1.05 * 49 * 49 / world().size());
  }
}

TEST(ParallelArrays, SurviveEveryWayOfDistributingThem) {
  for (const auto& [dim, n] : {std::pair{1, 2}, {1, 200}, {2, 2}, {2, 10}, {3, 4}}) {
    const MeshArrays all = shuffled(dim, n);
    const Mesh from_first(world().rank() == 0 ? all : MeshArrays{});
    for (const Mesh& mesh : {from_first, Mesh::from_slices(dealt(all)), Mesh::from_slices(from_first.slice())}) {
      expect_halves(mesh);
      EXPECT_TRUE(Canonical(whole(mesh)) == Canonical(all));
    }
  }
}

TEST(ParallelArrays, CountCellsThroughAllArraysAndDropUnusedVertices) {
  testing::internal::CaptureStderr();
  const Mesh mesh({.geometric_dimension = 2,
                   .coordinates = {0, 0, 9, 9, 1, 0, 0, 1, 2, 2},
                   .cells = {{CellType::triangle, {0, 2, 3}}, {CellType::triangle, {2, 3, 4}}},
                   .cell_groups = {{4, "far", {1, 1}}}});
  EXPECT_EQ(testing::internal::GetCapturedStderr().find("vertex 1 is in no cell") != std::string::npos,
            world().rank() == 0);
  EXPECT_EQ(mesh.vertices().global_size(), 4);
  EXPECT_DOUBLE_EQ(volume(mesh, 4), 1.5);
}

TEST(ParallelArrays, AreRefusedWithTheCause) {
  // Faults that slices can have as well.
  const auto refused = [](const std::function<void(MeshArrays&)>& damage, const char* cause) {
    MeshArrays arrays = two_triangles();
    arrays.vertex_numbers = {0, 1, 2, 3};
    arrays.cells[0].numbers = {0, 1};
    damage(arrays);
    EXPECT_ERROR(Mesh(arrays), cause);
    EXPECT_ERROR(Mesh::from_slices(dealt(arrays)), cause);
  };
  refused([](MeshArrays& a) { a.cells[0].vertices[4] = 4; }, "cell 1 has vertex 4, which does not exist");
  refused([](MeshArrays& a) { a.cells[0].vertices[4] = -1; }, "cell 1 has vertex -1");
  refused([](MeshArrays& a) { a.cells[0].vertices[5] = 3; }, "cell 1 has vertex 3 twice");
  refused([](MeshArrays& a) { a.coordinates[5] = NAN; }, "vertex 2 has y = nan");
  refused([](MeshArrays& a) { a.coordinates = {0.1, 0.2, 1, 0, 0.4, 0.5, 0.7, 0.8}; }, "cell 1 is degenerate");
  refused([](MeshArrays& a) { a.cells[0].vertices[4] = 1; }, "the same vertices 0, 1, 3");
  refused([](MeshArrays& a) { a.cells[0].numbers = {5, 5}; }, "two cells have the number 5");
  refused([](MeshArrays& a) { a.vertex_numbers[1] = 0; }, "two different points have the vertex number 0");
  refused([](MeshArrays& a) { a.vertex_numbers[1] = -3; }, "-3 is negative");
  refused([](MeshArrays& a) { a.cell_groups = {{3, "", {2}}}; }, "group 3 lists cell 2");
  refused([](MeshArrays& a) { a.facet_groups = {{3, "", {2, 1}}}; }, "vertices 1, 2, which are a facet of no cell");
  refused([](MeshArrays& a) { a.facet_groups = {{3, "", {0, 1, 3}}}; }, "do not make facets");
  refused([](MeshArrays& a) { a.facet_groups = {{3, "in", {0, 1}}, {3, "out", {2, 3}}}; }, "both have the number 3");
  refused([](MeshArrays& a) { a.cells[0].vertices.pop_back(); }, "do not make triangle cells");
  refused([](MeshArrays& a) { a.coordinates.pop_back(); }, "do not make points");
  refused([](MeshArrays& a) { a.cells[0] = {CellType::triangle}; }, "no cells");
  refused([](MeshArrays& a) { a.cells.push_back({CellType::interval, {0, 1}, {2}}); }, "differ in dimension");

  EXPECT_ERROR(Mesh(MeshArrays{}), "no vertices");
  EXPECT_ERROR(Mesh::from_slices(two_triangles()), "0 vertex numbers");
  EXPECT_ERROR(Mesh(MeshArrays{4, {0, 0, 0, 0}}), "1, 2 or 3, not 4");
  EXPECT_ERROR(Mesh({3, {0, 0, 0, 1, 1, 1, 2, 2, 2}, {{CellType::triangle, {0, 1, 2}}}}), "span no area");
}

TEST(ParallelArrays, MayHaveVeryThinCells) {
  EXPECT_NEAR(volume(Mesh(whole(box(2, 2, 2, {0, 0, 0}, {1e6, 1e-9, 1e-9})))), 1e-12, 1e-24);
}

TEST(ParallelFacets, OfThreeCellsAreRefused) {
  MeshArrays fan{2, {0, 0, 1, 0, 0, 1, 0, -1, 1, 1}, {{CellType::triangle, {0, 1, 2, 0, 1, 3, 0, 1, 4}}}};
  EXPECT_ERROR(Mesh{fan}, "cells 0 and 2", "vertices 0, 1", "overlap");
  fan.facet_groups = {{1, "", {0, 1}}};
  EXPECT_ERROR(Mesh(fan), "vertices 0, 1", "3 cells");
}

TEST(ParallelTags, SelectUnionsOfOverlappingGroups) {
  MeshArrays arrays = two_triangles();
  arrays.cell_groups = {{2, "all", {0, 1}}, {1, "", {0}}};
  arrays.facet_groups = {{5, "wall", {0, 1}}, {6, "wall", {1, 3, 1, 0}}, {8, "lid", {2, 3}}, {9, "nothing"}};
  const Mesh mesh(arrays);
  EXPECT_EQ(volume(mesh, 1), 0.5);
  EXPECT_EQ(volume(mesh, {1, "all"}), 1);
  EXPECT_EQ(count(mesh.exterior_facets("wall")), 2);
  EXPECT_EQ(count(mesh.facets({5, "on_boundary"})), 4);
  EXPECT_TRUE(mesh.facets(9).empty());
  EXPECT_EQ(&mesh.facets("wall"), &mesh.exterior_facets({6, 5}));
  EXPECT_EQ(&mesh.facets("on_boundary"), &mesh.exterior_facets());
  EXPECT_TRUE(std::ranges::equal(mesh.cell_tags(), std::vector<GroupLabel>{{1, ""}, {2, "all"}}));

  EXPECT_ERROR(mesh.facets(99), "no facet tag 99", "5 (\"wall\"), 6 (\"wall\"), 8 (\"lid\")");
  EXPECT_ERROR(mesh.exterior_facets("lit"), "\"lit\"", "\"lid\"");
  EXPECT_ERROR(mesh.facets(2), "a tag of cells");
  EXPECT_ERROR(mesh.cells("on_boundary"), "no cell tag");
  EXPECT_ERROR(mesh.cells(""), "no cell tag");
  EXPECT_ERROR(mesh.cells(std::vector<int>{}), "empty");
  EXPECT_ERROR(mesh.entities(2), "0 to 1");

  arrays.facet_groups[2].name = "on_boundary";
  EXPECT_EQ(count(Mesh(arrays).facets("on_boundary")), 1);
}

TEST(ParallelLocate, FindsEachPointOnceAndInTheSameCellOnAnyPartition) {
  std::mt19937 random(1);
  for (int dim = 1; dim <= 3; ++dim) {
    const Mesh mesh = unit_mesh(dim, 6), repartitioned(whole(mesh));
    for (int trial = 0; trial < 40; ++trial) {
      std::vector<double> point(dim);
      for (double& x : point) x = static_cast<double>(random() % 13) / 12;  // mostly on facets
      const std::int64_t cell = cell_at(mesh, point);
      EXPECT_GE(cell, 0);
      EXPECT_EQ(cell, cell_at(repartitioned, point));
      point[trial % dim] = trial % 2 == 0 ? -1e-9 : 1 + 1e-9;
      EXPECT_EQ(cell_at(mesh, point), -1);
    }
  }
  EXPECT_EQ(cell_at(unit_square(2, 2), {0.5, 0.5}), 0);
  EXPECT_EQ(cell_at(unit_square(2, 2), {0.6, 0.9}), 7);
}

TEST(ParallelLocate, AllowsForRoundingAtAnyScale) {
  for (const auto& [low, side] : {std::pair{1e9, 1.0}, {0.0, 1e-12}, {-1e12, 3e12}}) {
    const Mesh wedge =
        refine(Mesh({2, {low, low, low + side, low, low, low + side}, {{CellType::triangle, {0, 1, 2}}}}));
    for (int i = 0; i <= 7; ++i) {
      const std::vector on_slope{low + side * i / 7, low + side * (7 - i) / 7};
      EXPECT_GE(cell_at(wedge, on_slope, 1e-15 * (std::abs(low) + side)), 0);
      EXPECT_EQ(cell_at(wedge, {on_slope[0] + 1e-4 * side, on_slope[1]}), -1);
    }
  }
}

TEST(ParallelLocate, FollowsAMovedMeshAndChecksThePoint) {
  const Mesh mesh = unit_square(4, 4);
  const std::int64_t cell = cell_at(mesh, {0.7, 0.6});
  for (double& x : mesh.coordinates().write()) x *= 2;
  EXPECT_EQ(cell_at(mesh, {1.4, 1.2}), cell);
  EXPECT_ERROR(cell_at(mesh, {0.5}), "2 finite coordinates");
  EXPECT_ERROR(cell_at(mesh, {0.5, NAN}), "nan");
  if (world().size() > 1) {
    EXPECT_ERROR(cell_at(mesh, {0.5, 0.1 * world().rank()}), "same point");
  }
}

TEST(ParallelRefine, KeepsGroupsAndDoesNotDependOnThePartition) {
  for (int dim = 1; dim <= 3; ++dim) {
    const MeshArrays all = shuffled(dim, dim == 2 ? 8 : 2);
    const Mesh fine = refine(refine(Mesh(all)));
    EXPECT_EQ(cell_count(fine), std::ssize(all.cells[0].numbers) << 2 * dim);
    expect_halves(fine);
    EXPECT_TRUE(Canonical(whole(fine)) == Canonical(whole(refine(refine(Mesh::from_slices(dealt(all)))))));
  }
}

TEST(ParallelRefine, NumbersMidpointsByTheirEdges) {
  const Canonical fine(whole(refine(Mesh(two_triangles()))));
  const decltype(fine.points) expected{{0, {0, 0}},   {1, {1, 0}},     {2, {0, 1}},   {3, {1, 1}},  {4, {0.5, 0}},
                                       {5, {0, 0.5}}, {6, {0.5, 0.5}}, {7, {1, 0.5}}, {8, {0.5, 1}}};
  EXPECT_EQ(fine.points, expected);
}

TEST(ParallelRefine, KeepsTetrahedraWellShaped) {
  Mesh mesh = unit_cube(1, 1, 1);
  for (int level = 1; level <= 3; ++level) {
    mesh = refine(mesh);
    const auto x = mesh.coordinates().read_with_ghosts();
    double longest = 0;
    for (std::int32_t cell = 0; cell < mesh.blocks()[0].cells.size(); ++cell) {
      for (const auto& edge : entity_vertices(CellType::tetrahedron, 1)) {
        longest = std::max(longest, simplex_measure(x.data(), 3, mesh.blocks()[0].vertices.row(cell), edge));
      }
    }
    EXPECT_DOUBLE_EQ(world().max(longest), std::sqrt(3.0) / (1 << level));
  }
}

}  // namespace
}  // namespace weft::test
