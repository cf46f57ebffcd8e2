#include <weft/weft.hpp>

#include <cmath>
#include <locale>

#include "io/vtk_files.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/full_disk.hpp"

namespace weft::test {
namespace {

namespace fs = std::filesystem;
using Numbers = std::vector<double>;

/// Compares an array with a function of x and y at every point.
void expect_array(const fs::path& file, const std::string& name, const std::function<Numbers(double, double)>& exact) {
  const auto pieces = read_pieces(file);
  EXPECT_FALSE(pieces.empty());
  for (const VtkPiece& piece : pieces) {
    Numbers expected;
    for (std::size_t i = 0; i < piece.points.size(); i += 3) {
      for (const double value : exact(piece.points[i], piece.points[i + 1])) expected.push_back(value);
    }
    const Numbers& found = piece.point_data.at(name);
    ASSERT_EQ(found.size(), expected.size()) << name;
    for (std::size_t i = 0; i < found.size(); ++i) ASSERT_NEAR(found[i], expected[i], 1e-12) << name << " at " << i;
  }
}

/// The area of a file's triangles, each of which must run anticlockwise.
double area(const fs::path& file) {
  double total = 0;
  for (const VtkPiece& piece : read_pieces(file)) {
    const std::size_t nodes = piece.connectivity.size() / piece.types.size();
    for (std::size_t cell = 0; cell < piece.types.size(); ++cell) {
      const auto corner = [&](int i) { return &piece.points.at(3 * piece.connectivity[cell * nodes + i]); };
      const double *a = corner(0), *b = corner(1), *c = corner(2);
      const double part = ((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])) / 2;
      EXPECT_GT(part, 0);
      total += part;
    }
  }
  return total;
}

struct ParallelVtkWriter : testing::Test {
  /// Writes steps in which u is `offset` plus the time.
  void write_steps(const Numbers& times, double offset, const VtkOptions& options = {}) const {
    VtkWriter writer(series, options);
    for (const double time : times) writer.write(time, {u.interpolate([&](const Point&) { return offset + time; })});
  }

  void expect_steps(const Numbers& times, const Numbers& values) const {
    const auto steps = read_steps(series);
    ASSERT_EQ(steps.size(), times.size());
    for (std::size_t i = 0; i < steps.size(); ++i) {
      EXPECT_EQ(steps[i].time, times[i]);
      expect_array(steps[i].file, "u", [&](double, double) { return Numbers{values[i]}; });
    }
  }

  ScratchDirectory scratch;
  fs::path series = scratch.path() / "séries <1> & co" / "u & \"v\".pvd";
  Mesh mesh = rectangle(5, 4, {0, 0}, {2, 1});
  Expr x = SpatialCoordinate(mesh)[0], y = SpatialCoordinate(mesh)[1];
  Function u{FunctionSpace(mesh, Lagrange(1)), "u"};
};

TEST_F(ParallelVtkWriter, WritesAnExtrudedMeshAsItsCells) {
  const Mesh extruded = ExtrudedMesh(unit_square(3, 2), 4, {.layer_height = {1, 2, 3, 4}});
  const auto exact = [](const Point& p) { return p[0] * p[1] * p[2]; };
  const fs::path file = series.parent_path() / "columns.vtu";
  VtkWriter(file).write(
      {Function(FunctionSpace(extruded, TensorProductElement(Lagrange(2), Lagrange(1))), "f").interpolate(exact)});
  std::size_t cells = 0;
  for (const VtkPiece& piece : read_pieces(file)) {
    cells += piece.types.size();
    for (std::size_t k = 0; const double value : piece.point_data.at("f")) {
      EXPECT_NEAR(value, exact({piece.points[k], piece.points[k + 1], piece.points[k + 2]}), 1e-12);
      k += 3;
    }
    for (std::size_t first = 0; first < piece.connectivity.size(); first += 18) {
      const auto coordinate = [&](int node, int axis) {
        return piece.points[3 * piece.connectivity[first + node] + axis];
      };
      for (int corner = 0; corner < 3; ++corner) {
        EXPECT_EQ(coordinate(corner, 0), coordinate(corner + 3, 0));
        EXPECT_LT(coordinate(corner, 2), coordinate(corner + 3, 2));
      }
    }
  }
  EXPECT_EQ(cells, 48);
}

TEST_F(ParallelVtkWriter, WritesEveryShapeAndDegreeInOneFile) {
  const Function w(FunctionSpace(mesh, Lagrange(3, {2}) * Lagrange(1)), "w");
  const Function tensor(FunctionSpace(mesh, Lagrange(2, {2, 2})), "T");
  const Function many(FunctionSpace(mesh, Lagrange(1, {4})), "many");
  w.interpolate(as_vector({x * x * y, y, 1 - x}));
  tensor.interpolate(as_matrix({{x, x * y}, {3, y}}));
  many.interpolate(as_vector({1, 2, 3, x}));
  for (const char* name : {"all.vtu", "all.pvtu", "ALL.VTU"}) {
    const fs::path file = scratch.path() / name;
    VtkWriter(file).write({w, tensor, many, w.sub(0).sub(1).named("view")});
    expect_array(file, "w_0", [](double x, double y) { return Numbers{x * x * y, y, 0}; });
    expect_array(file, "w_1", [](double x, double) { return Numbers{1 - x}; });
    expect_array(file, "T", [](double x, double y) { return Numbers{x, x * y, 0, 3, y, 0, 0, 0, 0}; });
    expect_array(file, "many", [](double x, double) { return Numbers{1, 2, 3, x}; });
    expect_array(file, "view", [](double, double y) { return Numbers{y}; });
    EXPECT_NEAR(area(file), 2, 1e-13);
  }
}

TEST_F(ParallelVtkWriter, StretchesNoCellAcrossAPeriodicMesh) {
  const Function f(FunctionSpace(unit_square(3, 4, {.periodic = {true, true}}), Lagrange(1)), "f");
  const auto wave = [](double x, double y) { return x * (1 - x) + y * y * (1 - y); };
  const fs::path file = scratch.path() / "torus.vtu";
  VtkWriter(file).write({f.interpolate([&](const Point& p) { return wave(p[0], p[1]); })});
  EXPECT_NEAR(area(file), 1, 1e-13);
  expect_array(file, "f", [&](double x, double y) { return Numbers{wave(x, y)}; });
}

TEST_F(ParallelVtkWriter, WritesRealAsAConstantAndQuadratureAsItsMean) {
  const Mesh trapezium({.geometric_dimension = 2,
                        .coordinates = {0, 0, 2, 0, 1, 1, 0, 1},
                        .cells = {{CellType::quadrilateral, {0, 3, 2, 1}}}});
  const Function w(FunctionSpace(trapezium, Real() * Quadrature(2, {2})), "w");
  w.sub(0).interpolate(5);
  w.sub(1).interpolate(SpatialCoordinate(trapezium));
  const fs::path file = scratch.path() / "w.vtu";
  VtkWriter(file).write({w});
  expect_array(file, "w_0", [](double, double) { return Numbers{5}; });
  expect_array(file, "w_1", [](double, double) { return Numbers{7. / 9, 4. / 9, 0}; });  // the centroid
}

TEST_F(ParallelVtkWriter, RawElementsNeedAShapeThatFitsTheirSpace) {
  const op2::Map corners = unit_cube(1, 1, 1, {CellType::prism}).blocks()[0].vertices;
  const fs::path file = scratch.path() / "raw.vtu";
  EXPECT_ERROR(write_vtu(file, op2::Dat<double>(corners.to(), 2), corners, {}), "arity 6", "no element in 2D");
  EXPECT_ERROR(write_vtu(file, op2::Dat<double>(corners.to(), 3), corners, {}, CellType::triangle), "no triangle");
}

TEST_F(ParallelVtkWriter, FollowsAMeshThatIsStretchedAndMirrored) {
  u.interpolate(x);
  VtkWriter writer(series);
  writer.write({u});
  for (auto coordinates = mesh.coordinates().write(); double& value : coordinates) {
    value *= (&value - coordinates.data()) % 2 == 0 ? -3 : 1;
  }
  writer.write({u});
  const auto steps = read_steps(series);
  ASSERT_EQ(steps.size(), 2);
  EXPECT_EQ(steps[1].time, 1);
  EXPECT_NEAR(area(steps[0].file), 2, 1e-13);
  EXPECT_NEAR(area(steps[1].file), 6, 1e-13);
  expect_array(steps[1].file, "u", [](double x, double) { return Numbers{-x / 3}; });
}

TEST_F(ParallelVtkWriter, NeedsNoCellOnEveryRank) {
  const Function f(FunctionSpace(unit_square(1, 1), Lagrange(1)), "f");
  f.interpolate([](const Point& p) { return p[0] + p[1]; });
  for (const char* name : {"two.vtu", "two.pvtu"}) {
    VtkWriter(scratch.path() / name).write({f});
    EXPECT_NEAR(area(scratch.path() / name), 1, 1e-14);
    expect_array(scratch.path() / name, "f", [](double x, double y) { return Numbers{x + y}; });
  }
}

TEST_F(ParallelVtkWriter, KeepsEveryNameAndTellsEqualOnesApart) {
  const std::string name = "<μ> & \"ν\" 'x' {}";
  const fs::path file = scratch.path() / "names.pvtu";
  VtkWriter(file).write({u.interpolate(x).copy().named(name), u.interpolate(y).named(name)});
  expect_array(file, name, [](double x, double) { return Numbers{x}; });
  expect_array(file, name + " (2)", [](double, double y) { return Numbers{y}; });
}

TEST_F(ParallelVtkWriter, IgnoresTheLocale) {
  struct Commas : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    char do_thousands_sep() const override { return '.'; }
    std::string do_grouping() const override { return "\1"; }
  };
  const std::locale previous = std::locale::global(std::locale(std::locale(), new Commas));
  write_steps({0.1, 1234.5}, 0);
  write_steps({1234.75}, 0, {.append = true});
  std::locale::global(previous);
  expect_steps({0.1, 1234.5, 1234.75}, {0.1, 1234.5, 1234.75});
}

TEST_F(ParallelVtkWriter, ARestartSupersedesLaterStepsAndTouchesNoEarlierFile) {
  write_steps({0, 0.1}, 0, {.append = true});
  auto earlier = contents_of(scratch.path());
  earlier.erase(series.lexically_relative(scratch.path()));
  write_steps({0.3, 0.4, 0.5}, 0, {.append = true});
  expect_steps({0, 0.1, 0.3, 0.4, 0.5}, {0, 0.1, 0.3, 0.4, 0.5});

  write_steps({0.1 + 0.2}, 10, {.append = true});
  expect_steps({0, 0.1, 0.1 + 0.2}, {0, 0.1, 10.3});
  const auto later = contents_of(scratch.path());
  for (const auto& [file, contents] : earlier) EXPECT_TRUE(later.at(file) == contents) << file;
  EXPECT_EQ(later.size(), 1 + earlier.size() / 2 * 3);
}

using LongVtkSeries = ParallelVtkWriter;

TEST_F(LongVtkSeries, GrowsInPlaceAndCanBeContinued) {
  std::vector<double> times(160);
  std::iota(times.begin(), times.end(), 0);
  write_steps({times.begin(), times.end() - 10}, 0, {});
  EXPECT_NE(read_text(series).find(std::string(1000, ' ')), std::string::npos);
  write_steps({times.end() - 20, times.end()}, 0, {.append = true});
  expect_steps(times, times);
}

TEST_F(ParallelVtkWriter, ContinuesASeriesThatRunsBackwards) {
  write_steps({3, 2, 1}, 0);
  write_steps({2, 0}, 10, {.append = true});
  expect_steps({3, 2, 0}, {3, 12, 10});
  VtkWriter(series, {.append = true}).write({Function(FunctionSpace(unit_square(2, 2), Lagrange(1)), "u")});
  expect_steps({3, 2, 0, -1}, {3, 12, 10, 0});
}

TEST_F(ParallelVtkWriter, KeepsTheStepsOfASweepInAnyOrder) {
  write_steps({5, 1, 3}, 0);
  write_steps({10}, 0, {.append = true});
  expect_steps({5, 1, 3, 10}, {5, 1, 3, 10});
}

TEST_F(ParallelVtkWriter, ANewSeriesReplacesTheOldOneButNoOtherFile) {
  write_steps({0, 1, 2}, 0);
  const auto notes = scratch.write(read_steps(series)[0].file.parent_path() / "step_000002.txt", "notes");
  write_steps({5}, 1);
  expect_steps({5}, {6});
  EXPECT_EQ(read_text(notes), "notes");
}

TEST_F(ParallelVtkWriter, AFailedWriteThrowsChangesNothingAndCanBeRepeated) {
  VtkWriter writer(series);
  writer.write(0, {u});
  const std::vector files{series, scratch.path() / "one.vtu", scratch.path() / "one.pvtu"};
  for (const fs::path& file : {files[1], files[2]}) VtkWriter(file).write({u});
  const auto before = contents_of(scratch.path());
  u.interpolate(1);
  op2::complete();  // or the compiler would be the one to meet the full disk
  EXPECT_ERROR((FullDisk(), writer.write(1, {u})), "cannot write", "step_000001", "File too large");
  for (const fs::path& file : files) EXPECT_ERROR((FullDisk(), VtkWriter(file).write({u})), "File too large");
  EXPECT_TRUE(contents_of(scratch.path()) == before);
  writer.write(1, {u});
  expect_steps({0, 1}, {0, 1});
}

TEST_F(ParallelVtkWriter, RefusesWhatItCannotWrite) {
  EXPECT_ERROR(VtkWriter(scratch.path() / "u.vtk"), "u.vtk", ".pvd");
  EXPECT_ERROR((VtkWriter(scratch.path() / "u.vtu", {.append = true})), "only a .pvd");
  EXPECT_ERROR(VtkWriter(scratch.write("file", "") / "u.pvd"), "cannot make the folder");
  for (const char* damaged :
       {"<VTKFile><Collection>", "<html/>", "<VTKFile><Collection><DataSet timestep='0,5'/></Collection></VTKFile>"}) {
    EXPECT_ERROR((VtkWriter(scratch.write("old.pvd", damaged), {.append = true})), "cannot continue", "old.pvd");
  }

  VtkWriter writer(series), single(scratch.path() / "u.vtu");
  writer.write(0, {u});
  single.write(0, {u});
  EXPECT_ERROR(writer.write(0, {u}), "already has a step at time 0");
  EXPECT_ERROR(single.write(1, {u}), "holds one step");
  EXPECT_ERROR(writer.write(NAN, {u}), "time nan");
  EXPECT_ERROR(writer.write(1, {}), "empty");
  const Function other(FunctionSpace(unit_square(2, 2), Lagrange(1)), "other");
  EXPECT_ERROR(writer.write(1, {u, other}), "'u' and 'other'", "different meshes");
  for (const char* name : {"", "a\nb", "caf\xe9"})
    EXPECT_ERROR(writer.write(1, {u.named(name)}), "cannot hold the name");
  expect_steps({0}, {0});
}

}  // namespace
}  // namespace weft::test
