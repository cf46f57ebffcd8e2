#include <gtest/gtest.h>

#include <weft/io/on_rank.hpp>
#include <weft/mesh/routing.hpp>
#include <weft/weft.hpp>

#include <hdf5.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <random>
#include <set>

#include "mesh/measures.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/full_disk.hpp"
#include "support/meshes.hpp"

namespace weft::test {
namespace {

namespace fs = std::filesystem;
using namespace std::string_literals;

bool same_bits(const Function& a, const Function& b) {
  const auto x = a.dat().read(), y = b.dat().read();
  return !world().any(a.space() != b.space() ||
                      !std::ranges::equal(std::as_bytes(std::span(x)), std::as_bytes(std::span(y))));
}

/// Its values follow from the input numbers, so a copy of the mesh with another partition gets the same function.
Function random_function(const Mesh& mesh, const Element& element, const std::string& name = "u", int seed = 1) {
  return Function(FunctionSpace(mesh, element), name).randomise(seed);
}

/// The rows that all ranks hold, sorted.
std::vector<std::vector<std::int64_t>> sorted_rows(const std::vector<std::int64_t>& share, int width) {
  const std::vector<std::int64_t> all = meshing::join_lists(share);
  std::vector<std::vector<std::int64_t>> rows;
  for (auto row = all.begin(); row != all.end(); row += width) rows.emplace_back(row, row + width);
  std::ranges::sort(rows);
  return rows;
}

void expect_same_tags(const Mesh& mesh, const Mesh& original) {
  ASSERT_TRUE(std::ranges::equal(mesh.cell_tags(), original.cell_tags()));
  ASSERT_TRUE(std::ranges::equal(mesh.facet_tags(), original.facet_tags()));
  const MeshArrays a = mesh.slice(), b = original.slice();
  for (std::size_t i = 0; i < a.cell_groups.size(); ++i) {
    EXPECT_EQ(sorted_rows(a.cell_groups[i].cells, 1), sorted_rows(b.cell_groups[i].cells, 1));
  }
  for (std::size_t i = 0; i < a.facet_groups.size(); ++i) {
    const int width = mesh.dimension();
    EXPECT_EQ(sorted_rows(a.facet_groups[i].vertices, width), sorted_rows(b.facet_groups[i].vertices, width));
    EXPECT_EQ(sorted_rows(a.facet_groups[i].quadrilaterals, 4), sorted_rows(b.facet_groups[i].quadrilaterals, 4));
  }
}

/// Two triangles, so that some ranks have none.
Mesh two_triangles(const std::vector<std::int64_t>& vertices = {0, 1, 3, 0, 3, 2}) {
  return Mesh({.geometric_dimension = 2,
               .coordinates = {0, 0, 1, 0, 0, 1, 1, 1},
               .cells = {{CellType::triangle, vertices, {std::int64_t{1} << 40, 7}}},
               .cell_groups = {{-3, "a/b \"é\"", {7}}, {2, "", {}}},
               .facet_groups = {{5, "inlet", {0, 2}}}});
}

Point bent(const Point& p) { return {p[0] + p[1] * p[1] / 5, p[1], p[2] + p[0] * p[1] / 3}; }

/// Each cell's number and the bits of its nodes' coordinates.
std::vector<std::vector<std::int64_t>> cell_positions(const Mesh& mesh, int block) {
  const op2::Map& nodes = mesh.blocks()[block].nodes;
  const auto coordinates = mesh.coordinates().read_with_ghosts();
  const int dim = mesh.geometric_dimension();
  std::vector<std::int64_t> rows;
  for (std::int32_t cell = 0; cell < nodes.from().size(); ++cell) {
    rows.push_back(mesh.cell_numbers(block)[cell]);
    for (const std::int32_t node : nodes.row(cell)) {
      for (int i = 0; i < dim; ++i) rows.push_back(std::bit_cast<std::int64_t>(coordinates[node * dim + i]));
    }
  }
  return sorted_rows(rows, 1 + nodes.arity() * dim);
}

class ParallelCheckpoint : public testing::Test {
 protected:
  /// Changes the file on rank 0 through HDF5 itself.
  void edit(const std::function<void(hid_t)>& change) const {
    io::on_rank(0, [&] {
      const hid_t opened = H5Fopen(file.c_str(), H5F_ACC_RDWR, H5P_DEFAULT);
      change(opened);
      ASSERT_GE(H5Fclose(opened), 0);
    });
  }

  void set_attribute(const char* object, const char* name, hid_t type, hsize_t count, const void* values) const {
    edit([&](hid_t opened) {
      const hid_t space = H5Screate_simple(1, &count, nullptr), holder = H5Oopen(opened, object, H5P_DEFAULT);
      H5Adelete(holder, name);
      const hid_t attribute = H5Acreate2(holder, name, type, space, H5P_DEFAULT, H5P_DEFAULT);
      EXPECT_GE(H5Awrite(attribute, type, values), 0);
      for (const hid_t id : {attribute, holder, space}) H5Idec_ref(id);
    });
  }

  void set_integer(const char* object, const char* name, std::int64_t value) const {
    set_attribute(object, name, H5T_NATIVE_INT64, 1, &value);
  }

  void load_everything() const {
    const Checkpoint saved(file);
    for (const std::string& name : saved.function_names()) saved.function(name);
  }

  /// Loads onto the saved mesh, which has another partition, and onto the original.
  void expect_round_trip(const Mesh& original, const std::vector<Element>& elements) const {
    std::vector<Function> functions;
    functions.reserve(elements.size());
    for (const Element& element : elements) functions.push_back(random_function(original, element, to_string(element)));
    write_checkpoint(file, {.functions = functions});
    const Checkpoint saved(file);
    expect_same_tags(saved.mesh(), original);
    EXPECT_EQ(saved.mesh().is_periodic(), original.is_periodic());
    for (int block = 0; block < std::ssize(original.blocks()); ++block)
      EXPECT_TRUE(cell_positions(saved.mesh(), block) == cell_positions(original, block));
    for (const Function& function : functions) {
      const Function expected = random_function(saved.mesh(), function.space().element());
      EXPECT_TRUE(same_bits(saved.function(function.name()), expected)) << function.name();
      EXPECT_TRUE(same_bits(saved.function(function.name(), original), function)) << function.name();
    }
  }

  const ScratchDirectory scratch;
  const fs::path file = scratch.path() / "state.h5";
  const Mesh mesh = unit_square(3, 2);
  const Function u = random_function(mesh, Lagrange(3));
};

TEST_F(ParallelCheckpoint, KeepsEveryBitOfEveryElementOnAnotherPartition) {
  std::vector<Mesh> meshes = unit_meshes();
  meshes.push_back(two_triangles());
  meshes.push_back(read_mesh(data_file("fem/meshes/plate_two_groups.msh")));
  for (const Mesh& original : meshes) {
    expect_round_trip(original,
                      {Lagrange(1), Lagrange(2, {2, 3}), Lagrange(5), Lagrange(4, {}, NodeSpacing::equispaced),
                       Lagrange(1) * Lagrange(1), Lagrange(3, {2}) * Lagrange(1) * Lagrange(4), Real()});
  }
}

TEST_F(ParallelCheckpoint, KeepsDiscontinuousAndVectorElements) {
  for (const Mesh& original : {unit_meshes()[1], unit_meshes()[2], mapped(unit_meshes()[1], 2, 3, bent),
                               shuffled(unit_square(3, 3, {.periodic = {true, true}}))}) {
    expect_round_trip(original, {DG(0), DG(3, {2}), BDM(2), N1curl(3), RT(2) * DG(1) * Lagrange(2)});
  }
}

TEST_F(ParallelCheckpoint, KeepsExtrudedMeshes) {
  const Mesh ring = mapped(unit_interval(2, {.periodic = {true}}), 3, 1, bent);
  for (const Mesh& base : {hybrid(CellType::quadrilateral, 3), mapped(two_triangles(), 2, 2, bent), ring,
                           Mesh(ExtrudedMesh(shuffled(unit_interval(4)), 2))}) {
    const ExtrudedMesh original(base, 3, {.layer_height = {1, 0.1, 0.3}});
    for (double& x : original.coordinates().write()) x += x * x / 50;
    expect_round_trip(original,
                      {Lagrange(4, {2}), TensorProductElement(DG(1), Lagrange(3, {}, NodeSpacing::equispaced)),
                       Real({2}) * TensorProductElement(Lagrange(3, {2}), DG(0)) * Quadrature(3)});
    EXPECT_EQ(read_mesh(file).layers(), 3);
    const Checkpoint saved(file);
    EXPECT_ERROR(saved.check_mesh(ExtrudedMesh(base, 4)), "3 layers", "4 layers");
    EXPECT_ERROR(saved.check_mesh(Mesh::from_slices(original.slice())), "not extruded");
    EXPECT_ERROR(saved.check_mesh(ExtrudedMesh(base, 3)), "coordinates differ");
    saved.check_mesh(ExtrudedMesh(base, 3), {.allow_moved_mesh = true});
    write_checkpoint(file, {.functions = {random_function(original, DG(0))}}, {.append = true});
    load_everything();
  }
  set_integer("/mesh/extrusion", "layers", 5);
  EXPECT_ERROR(Checkpoint(file).mesh(), "/mesh/extrusion/point");
  set_integer("/mesh/extrusion", "geometric_dimension", 1);
  EXPECT_ERROR(Checkpoint(file).mesh(), "cannot be extruded by 5 layers in 1D");
}

TEST_F(ParallelCheckpoint, KeepsProductMixedCurvedAndPeriodicMeshes) {
  using enum CellType;
  const auto sheared = [](const Point& p) { return Point{p[0] + p[1] * p[1] / 5, p[1], p[2]}; };
  for (const Mesh& original : {shuffled(unit_cube(2, 1, 2, {hexahedron})), shuffled(unit_cube(1, 2, 2, {prism})),
                               hybrid(quadrilateral, 3), mapped(hybrid(hexahedron, 2), 3, 3, bent),
                               mapped(hybrid(prism, 2), 2, 3, bent), mapped(hybrid(quadrilateral, 2), 1, 3, bent),
                               mapped(unit_interval(2), 3, 3, bent), unit_interval(3, {.periodic = {true}}),
                               mapped(shuffled(unit_cube(3, 1, 3, {prism, {true, false, true}})), 2, 3, sheared)}) {
    expect_round_trip(original, {Lagrange(1), Lagrange(4, {2}), DG(2), Quadrature(3, {2}), Real({3}),
                                 Real() * Lagrange(3) * Quadrature(1) * Real({2})});
  }
}

TEST_F(ParallelCheckpoint, KeepsApartEntitiesWithTheSameVertices) {
  for (const CellType type : {CellType::tetrahedron, CellType::hexahedron, CellType::prism}) {
    const Mesh narrow = shuffled(unit_cube(2, 2, 1, {type, {true, true}}));
    expect_round_trip(narrow, {Lagrange(4), DG(1)});
    EXPECT_EQ(count(Checkpoint(file).mesh().exterior_facets("top")), type == CellType::hexahedron ? 4 : 8);
    const Function f = random_function(narrow, Lagrange(2));
    const auto values = f.dat().read();
    const std::vector<double> all = meshing::join_lists(std::vector<double>(values.begin(), values.end()));
    EXPECT_EQ(std::set(all.begin(), all.end()).size(), 4 * 4 * 3);
  }
}

TEST_F(ParallelCheckpoint, TellsMeshesApartByTheirGeometry) {
  const Mesh curved = mapped(mesh, 2, 2, bent);
  const Function v = random_function(curved, Lagrange(3));
  write_checkpoint(file, {.functions = {v}});
  const Checkpoint saved(file);
  EXPECT_ERROR(saved.check_mesh(mesh, {.allow_moved_mesh = true}), "different mesh", "of degree 2", "of degree 1");
  EXPECT_ERROR(saved.check_mesh(mapped(mesh, 2, 3, bent), {.allow_moved_mesh = true}), "in 2D", "in 3D");
  const Mesh moved = mapped(mesh, 2, 2, bent);
  for (double& x : moved.coordinates().write()) x += std::abs(x - 0.25) < 1e-9 ? 0.01 : 0;  // at no vertex
  EXPECT_ERROR(saved.check_mesh(moved), "by up to 0.01;");
  EXPECT_TRUE(same_bits(saved.function("u", moved, {.allow_moved_mesh = true}), random_function(moved, Lagrange(3))));

  MeshArrays joined = curved.slice();
  joined.is_joined = true;
  EXPECT_ERROR(saved.check_mesh(Mesh::from_slices(joined), {.allow_moved_mesh = true}), "in 2D)", "in 2D, periodic)");
  write_checkpoint(file, {.mesh = curved});  // HDF5 edits no file that is open
  set_integer("/mesh", "geometry_degree", 9);
  EXPECT_ERROR(read_mesh(file), "degree 9");
}

TEST_F(ParallelCheckpoint, SavesAndLoadsViews) {
  for (const Element& element : {Lagrange(3, {2}) * Lagrange(1), Lagrange(2, {2}) * Lagrange(2)}) {
    const Function w = random_function(mesh, element, "w"), rebuilt(w.space()), pressure(w.space().sub(1));
    write_checkpoint(file, {.functions = {w.sub(0), w.sub(0).sub(1), w.sub(1).named("p")}});
    const Checkpoint saved(file);
    EXPECT_EQ(saved.function_names(), (std::vector{"w_0"s, "w_0_1"s, "p"s}));
    saved.load("p", pressure);
    EXPECT_TRUE(same_bits(pressure, w.sub(1).copy()));
    saved.load("p", rebuilt.sub(1));
    saved.load("w_0", rebuilt.sub(0));
    EXPECT_TRUE(same_bits(rebuilt, w));
    saved.load("w_0_1", rebuilt.sub(0).sub(0));
    w.sub(0).sub(0).assign(w.sub(0).sub(1));
    EXPECT_TRUE(same_bits(rebuilt, w));
  }
}

TEST_F(ParallelCheckpoint, KeepsTimeScalarsAndValuesThatAreNotFinite) {
  for (int i = 0; double& value : u.dat().write()) value = std::array<double, 4>{NAN, -0.0, HUGE_VAL, 5e-324}[i++ % 4];
  const std::int64_t large = (std::int64_t{1} << 62) + 1;
  write_checkpoint(file, {.functions = {u}, .time = 0.1 + 0.2, .scalars = {{"step", 3}, {"dt", 0.1}, {"seed", large}}});
  const Checkpoint saved(file);
  EXPECT_TRUE(same_bits(saved.function("u", mesh), u));
  EXPECT_EQ(saved.time(), 0.1 + 0.2);
  EXPECT_EQ(saved.real("step"), 3);
  EXPECT_EQ(saved.real("dt"), 0.1);
  EXPECT_EQ(saved.integer("seed"), large);
  EXPECT_ERROR(saved.integer("dt"), "real number 0.1");
  EXPECT_ERROR(saved.real("steps"), "no scalar 'steps'", "'step', 'dt', 'seed'");
  EXPECT_ERROR(saved.function("v"), "'v'", "no such function", "'u'");
}

TEST_F(ParallelCheckpoint, IsWrittenThroughALink) {
  const ScratchDirectory folder;
  const fs::path real = folder.write("real.h5", "old"), link = folder.path() / "link.h5";
  if (world().rank() == 0) fs::create_symlink("real.h5", link);
  world().barrier();
  write_checkpoint(link, {.mesh = unit_square(2, 2)});
  EXPECT_TRUE(fs::is_symlink(link));
  EXPECT_EQ(read_mesh(real).vertices().global_size(), 9);
}

TEST_F(ParallelCheckpoint, IsAMeshFile) {
  const Mesh plate = read_mesh(data_file("fem/meshes/plate_sparse_tags.msh"));
  const fs::path path = scratch.path() / "new" / "folder" / "plate.H5";
  write_checkpoint(path, {.mesh = plate});
  const Mesh loaded = read_mesh(path);
  expect_same_tags(loaded, plate);
  EXPECT_NEAR(assemble_scalar(1 * dx(loaded)), assemble_scalar(1 * dx(plate)), 1e-13);
  EXPECT_LE(loaded.blocks()[0].cells.size(), plate.blocks()[0].cells.global_size() / world().size() + 1);
  EXPECT_ERROR(Checkpoint(path).time(), "without a time");
}

TEST_F(ParallelCheckpoint, TakesAnyTextAsAName) {
  const std::vector names{""s,  "/"s,  "."s,   "../mesh"s, "0"s,    "température 🌡"s,
                          "a"s, "a "s, "a\0"s, "a\0b\n"s,  "\xff"s, std::string(100'000, 'x')};
  CheckpointContents contents;
  for (int seed = 0; const std::string& name : names) {
    contents.functions.push_back(random_function(mesh, Lagrange(1), name, ++seed));
    contents.scalars.push_back({name, seed});
  }
  write_checkpoint(file, contents);
  const Checkpoint saved(file);
  EXPECT_TRUE(saved.function_names() == names);
  EXPECT_TRUE(saved.scalars() == contents.scalars);
  for (const Function& f : contents.functions) EXPECT_TRUE(same_bits(saved.function(f.name(), mesh), f));
}

TEST_F(ParallelCheckpoint, HoldsThousandsOfFunctions) {
  if (world().size() > 2) GTEST_SKIP() << "ranks that share cores take long over so many small messages";
  std::vector<Function> functions;
  functions.reserve(5000);
  for (int i = 0; i < 5000; ++i) functions.push_back(random_function(mesh, Lagrange(1), "f" + std::to_string(i), i));
  write_checkpoint(file, {.functions = functions});
  const Checkpoint saved(file);
  EXPECT_EQ(saved.function_names().size(), 5000);
  for (const int i : {0, 1234, 4999}) EXPECT_TRUE(same_bits(saved.function(functions[i].name(), mesh), functions[i]));
  EXPECT_ERROR(saved.function("g", mesh), "'f0', 'f1'", "and 4988 more");
}

TEST_F(ParallelCheckpoint, RepeatsANameOnlyWhenAskedToOverwrite) {
  const Function other = random_function(mesh, Lagrange(2), "u", 2);
  EXPECT_ERROR(write_checkpoint(file, {.functions = {u, other}}), "two functions named 'u'", "overwrite");
  EXPECT_ERROR(write_checkpoint(file, {.mesh = mesh, .scalars = {{"n", 1}, {"n", 2}}}), "two scalars named 'n'");
  write_checkpoint(file, {.functions = {other, u}, .time = 1, .scalars = {{"n", 1}}},
                   {.append = true, .overwrite = true});
  write_checkpoint(file, {.functions = {other.named("v")}}, {.append = true});
  EXPECT_ERROR(write_checkpoint(file, {.functions = {other}}, {.append = true}), "two functions named 'u'");
  EXPECT_ERROR(write_checkpoint(file, {.mesh = mesh, .time = 2}, {.append = true}), "has the time 1");
  EXPECT_ERROR(write_checkpoint(file, {.mesh = two_triangles()}, {.append = true}), "different mesh");
  const Checkpoint before(file);
  write_checkpoint(file, {.functions = {other}, .time = 2}, {.append = true, .overwrite = true});
  const Checkpoint after(file);
  EXPECT_EQ(before.time(), 1);
  EXPECT_TRUE(same_bits(before.function("u", mesh), u));
  EXPECT_EQ(after.time(), 2);
  EXPECT_EQ(after.integer("n"), 1);
  for (const char* name : {"u", "v"}) EXPECT_TRUE(same_bits(after.function(name, mesh), other));
}

TEST_F(ParallelCheckpoint, RefusesAnotherMeshOrElement) {
  write_checkpoint(file, {.functions = {u}});
  const Checkpoint saved(file);
  EXPECT_ERROR(saved.function("u", unit_square(3, 3)), "different mesh", "12 vertices, 12 triangle", "16 vertices");
  EXPECT_ERROR(saved.function("u", unit_square(2, 3), {.allow_moved_mesh = true}), "different mesh of the same size");
  EXPECT_ERROR(saved.function("u", shuffled(mesh)), "different mesh of the same size");
  EXPECT_ERROR(saved.function("u", rectangle(3, 2, {0, 0}, {1, 2})), "different mesh", "by up to 1;");
  for (const Element& element : {Lagrange(2), Lagrange(3, {1}), Lagrange(3, {}, NodeSpacing::equispaced)}) {
    EXPECT_ERROR(saved.load("u", Function(FunctionSpace(mesh, element))), "Lagrange(3),", to_string(element));
  }
  write_checkpoint(file, {.mesh = two_triangles()});
  EXPECT_ERROR(Checkpoint(file).check_mesh(two_triangles({0, 1, 2, 1, 3, 2})), "triangle/vertices differs");
}

TEST_F(ParallelCheckpoint, LoadsOntoAMovedMeshOnlyWhenAsked) {
  write_checkpoint(file, {.functions = {u}});
  const Checkpoint saved(file);
  for (double& x : mesh.coordinates().write()) x = std::nextafter(x, 2);
  EXPECT_TRUE(same_bits(saved.function("u", mesh), u));
  for (double& x : mesh.coordinates().write()) x *= 2;
  EXPECT_ERROR(saved.load("u", u), "coordinates differ", "allow_moved_mesh");
  EXPECT_TRUE(same_bits(saved.function("u", mesh, {.allow_moved_mesh = true}), u));
  write_checkpoint(file, {.functions = {u}});
  EXPECT_NEAR(assemble_scalar(1 * dx(read_mesh(file))), 4, 1e-13);
}

TEST_F(ParallelCheckpoint, RefusesWhatItCannotSave) {
  EXPECT_ERROR(write_checkpoint(file, {.time = 1}), "needs a mesh or a function");
  EXPECT_ERROR(write_checkpoint(file, {.mesh = two_triangles(), .functions = {u}}), "one mesh", "'u'");
  EXPECT_ERROR(write_checkpoint(file, {.mesh = mesh, .time = NAN}), "at time nan");
  EXPECT_ERROR(write_checkpoint("", {.mesh = mesh}), "name of a file");
  EXPECT_ERROR(write_checkpoint(scratch.write("plain", "") / "a.h5", {.mesh = mesh}), "cannot make the folder");
  std::ranges::fill(mesh.coordinates().write(), NAN);
  EXPECT_ERROR(write_checkpoint(file, {.mesh = mesh}), "not finite");
  EXPECT_FALSE(exists(file));
}

TEST_F(ParallelCheckpoint, AFailedWriteThrowsOnAllRanksAndLeavesTheLastGoodFile) {
  const Function large = random_function(unit_square(30, 30), Lagrange(2));
  write_checkpoint(file, {.functions = {large}});
  const std::string before = read_text(file);
  large.randomise(2);
  for (const int failing_rank : {0, world().size() - 1}) {
    for (const rlim_t bytes : {std::size_t{0}, std::size_t{500}, before.size() / 2, before.size() - 3000}) {
      EXPECT_ERROR((FullDisk(failing_rank, bytes), write_checkpoint(file, {.functions = {large}})), "cannot write",
                   "state.h5", "File too large")
          << bytes;
      world().barrier();
      EXPECT_TRUE(read_text(file) == before);
      EXPECT_EQ(std::distance(fs::directory_iterator(scratch.path()), {}), 1);
      world().barrier();
    }
  }
  write_checkpoint(file, {.functions = {large}});
  EXPECT_TRUE(same_bits(Checkpoint(file).function("u", large.space().mesh()), large));
}

TEST_F(ParallelCheckpoint, RefusesOtherFilesWithoutNoise) {
  testing::internal::CaptureStderr();
  EXPECT_ERROR(Checkpoint(file), "state.h5", "No such file");
  EXPECT_ERROR(Checkpoint(scratch.path()), "Is a directory");
  EXPECT_ERROR(read_mesh(scratch.write("text.h5", "$MeshFormat")), "text.h5", "not an HDF5 file");
  EXPECT_ERROR(Checkpoint(scratch.write("empty.h5", "")), "not an HDF5 file");
  write_checkpoint(file, {.functions = {u}});
  const std::string whole = read_text(file);
  for (const std::size_t size : {std::size_t{100}, whole.size() / 2, whole.size() - 3000}) {
    EXPECT_ERROR(Checkpoint(scratch.write("cut.h5", whole.substr(0, size))), "cut.h5", "truncated");
  }
  set_integer("/", "weft_checkpoint_version", 4);
  EXPECT_ERROR(Checkpoint(file), "format version 4", "formats 1 to 3");
  edit([](hid_t opened) { H5Adelete(opened, "weft_checkpoint_version"); });
  EXPECT_ERROR(Checkpoint(file), "not a checkpoint of Weft");
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

TEST_F(ParallelCheckpoint, BelievesNoSizeThatTheFileCannotHold) {
  write_checkpoint(file, {.functions = {u}});
  set_integer("/functions/0/0", "shape", 1'000'000);
  EXPECT_ERROR(load_everything(), "has the extents (12, 1, 1), not (12, 1, 1000000)");
  set_integer("/elements/0", "degree", 1000);
  EXPECT_ERROR(load_everything(), "degree", "1000");
  edit([](hid_t opened) {
    const std::array<hsize_t, 2> extents{hsize_t{1} << 40, 2};
    const hid_t space = H5Screate_simple(2, extents.data(), nullptr);
    H5Ldelete(opened, "/mesh/coordinates", H5P_DEFAULT);
    H5Dclose(H5Dcreate2(opened, "/mesh/coordinates", H5T_NATIVE_DOUBLE, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
    H5Sclose(space);
  });
  EXPECT_ERROR(read_mesh(file), "/mesh/coordinates claims 17592186044416");
}

TEST_F(ParallelCheckpoint, ADamagedFileIsRefusedOrLoadsRight) {
  write_checkpoint(file, {.functions = {u}, .time = 0.5});
  const std::string whole = read_text(file);
  std::mt19937 random(1);
  int refused = 0;
  testing::internal::CaptureStderr();
  for (int trial = 0; trial < (world().size() == 1 ? 200 : 20); ++trial) {
    std::string damaged = whole;
    std::size_t byte = 0;
    do byte = random() % whole.size();
    while (whole[byte] == 0);  // not in padding
    damaged[byte] ^= static_cast<char>(1 << random() % 8);
    const Function target(u.space());
    try {
      const Checkpoint saved(scratch.write("damaged.h5", damaged));
      expect_same_tags(saved.mesh(), mesh);
      saved.load("u", target);
      EXPECT_TRUE(same_bits(target, u)) << byte;
      EXPECT_EQ(saved.time(), 0.5) << byte;
    } catch (const Error&) {
      ++refused;
      EXPECT_TRUE(same_bits(target, Function(u.space()))) << byte;
    }
  }
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
  EXPECT_GE(refused, 15);
}

TEST_F(ParallelCheckpoint, MatchesNodesByTheirPlaces) {
  const Mesh line = unit_interval(1);
  const Function x(FunctionSpace(line, Lagrange(3, {}, NodeSpacing::equispaced)), "x");
  write_checkpoint(file, {.functions = {x.interpolate([](const Point& p) { return p[0]; })}});
  set_attribute("/elements/0", "interval_nodes", H5T_NATIVE_DOUBLE, 2, std::array{2. / 3, 1. / 3}.data());
  EXPECT_NEAR(Checkpoint(file).function("x").at({1. / 3})[0], 2. / 3, 1e-14);
  set_attribute("/elements/0", "interval_nodes", H5T_NATIVE_DOUBLE, 2, std::array{0.3, 0.7}.data());
  EXPECT_ERROR(load_everything(), "Lagrange(3, equispaced) has other nodes");
}

// Never regenerate this file: it stands for what users have stored.
TEST_F(ParallelCheckpoint, OpensFormatOne) {
  const Checkpoint saved(data_file("checkpoints/format1.h5"));
  const Mesh built({.geometric_dimension = 3,
                    .coordinates = {0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 1, 1, 1},
                    .cells = {{CellType::tetrahedron, {50, 7, 300, 2, 7, 300, 2, 11}, {9, 4}}},
                    .cell_groups = {{1, "corner", {9}}},
                    .facet_groups = {{3, "floor", {50, 7, 300}}, {8, "", {7, 300, 2}}},
                    .vertex_numbers = {50, 7, 300, 2, 11}});
  expect_same_tags(saved.mesh(), built);
  EXPECT_EQ(saved.time(), 0.25);
  EXPECT_TRUE(saved.scalars() == (std::vector<NamedScalar>{{"step", 5}, {"dt", 0.05}}));
  for (const Mesh& target : {saved.mesh(), built}) {
    const Function w = saved.function("w", target);
    EXPECT_EQ(w.space().element(), Lagrange(5) * Lagrange(3, {2}, NodeSpacing::equispaced));
    for (const auto& [x, y, z] : {Point{0.1, 0.2, 0.35}, Point{0.6, 0.5, 0.45}}) {
      const std::vector<double> values = w.at({x, y, z});
      EXPECT_NEAR(values[0], std::pow(x + 2 * y - z, 5), 1e-12);
      EXPECT_NEAR(values[1], x * y * z, 1e-13);
      EXPECT_NEAR(values[2], 1 + x - y * y * y, 1e-13);
    }
  }
}

// Nor this one. Its mesh is a ring of six prisms along x, with a layer of hexahedra beside it, bent along y.
TEST_F(ParallelCheckpoint, OpensFormatTwo) {
  const Checkpoint saved(data_file("checkpoints/format2.h5"));
  const Mesh ring = saved.mesh();
  EXPECT_TRUE(ring.is_periodic());
  EXPECT_EQ(ring.geometry_degree(), 2);
  ASSERT_EQ(ring.blocks().size(), 2);
  const MeshArrays arrays = ring.slice();
  EXPECT_EQ(ring.facet_tags()[0].name, "floor");
  EXPECT_EQ(sorted_rows(arrays.facet_groups[0].vertices, 3).size(), 6);
  EXPECT_EQ(sorted_rows(arrays.facet_groups[0].quadrilaterals, 4).size(), 3);
  const Function w = saved.function("w"), q = saved.function("q");
  EXPECT_EQ(w.space().element(), Lagrange(4) * Real({2}));
  for (const auto& [x, y, z] : {Point{0.1, 0.2, 0.35}, Point{2.6, 0.7, 0.45}, Point{1.3, 1.6, 0.8}}) {
    const std::vector<double> values = w.at({x, y, z + y * y / 5});
    EXPECT_NEAR(values[0], x * (3 - x) * std::pow(y - 2 * z, 2), 1e-12);
    EXPECT_NEAR(values[1], 7, 1e-13);
    EXPECT_NEAR(values[2], -1, 1e-13);
  }
  const SpatialCoordinate x(ring);
  EXPECT_EQ(q.space().element(), Quadrature(2));
  EXPECT_LT(assemble_scalar(pow(q - (x[0] + 2 * x[1] + 4 * x[2]), 2) * dx), 1e-24);
}

// Nor this one. Its mesh is a triangle and a quadrilateral in two layers, whose bottom slopes along x.
TEST_F(ParallelCheckpoint, OpensFormatThree) {
  const Checkpoint saved(data_file("checkpoints/format3.h5"));
  const Mesh base({.geometric_dimension = 2,
                   .coordinates = {0, 0, 1, 0, 0, 1, 1, 1, 2, 0},
                   .cells = {{CellType::triangle, {4, 9, 6}, {3}}, {CellType::quadrilateral, {7, 4, 6, 2}, {1}}},
                   .facet_groups = {{9, "coast", {7, 2}}},
                   .vertex_numbers = {7, 4, 2, 6, 9}});
  const ExtrudedMesh built(base, 2, {.layer_height = {1, 3}, .bottom = SpatialCoordinate(base)[0] / 4});
  expect_same_tags(saved.mesh(), built);
  for (const Mesh& target : {saved.mesh(), Mesh(built)}) {
    const Function w = saved.function("w", target);
    EXPECT_EQ(w.space().element(),
              TensorProductElement(Lagrange(3, {2}), Lagrange(4)) * TensorProductElement(DG(1), Lagrange(2)) * Real());
    for (const auto& [x, y, z] : {Point{0.1, 0.7, 0.35}, Point{1.3, 0.2, 2.45}}) {
      const std::vector<double> values = w.at({x, y, z});
      const double above = z - x / 4;
      EXPECT_NEAR(values[0], std::pow(x - 2 * y, 3) * std::pow(above, 4), 1e-11);
      EXPECT_NEAR(values[1], x + y * above, 1e-12);
      EXPECT_NEAR(values[2], (x + 3 * y) * above * above, 1e-12);
      EXPECT_NEAR(values[3], 7, 1e-13);
    }
  }
}

}  // namespace
}  // namespace weft::test
