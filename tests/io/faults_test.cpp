// A whole simulation in awkward surroundings.
#include <weft/stencils.hpp>
#include <weft/weft.hpp>

#include <fmt/format.h>

#include <clocale>
#include <cmath>
#include <map>

#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/full_disk.hpp"
#include "support/settings.hpp"

namespace weft::test {
namespace {

class ParallelFaults : public testing::Test {
 protected:
  // Each writer that there is, by the name of its file.
  std::map<std::string, std::function<void(const std::filesystem::path&)>> writers() const {
    return {{"f.pvd", [&](const auto& file) { VtkWriter(file).write(0.5, {f}); }},
            {"f.h5", [&](const auto& file) { write_checkpoint(file, {.functions = {f}, .time = 0.5}); }},
            {"f.png", [&](const auto& file) { write_png(file, f, {.size = 32}); }},
            {"raw.vtu",
             [&](const auto& file) { write_vtu(file, mesh.coordinates(), mesh.blocks()[0].vertices, {f.dat()}); }},
            {"mass.bin", [&](const auto& file) { write_petsc(file, assemble_matrix(mass), {Vector(f)}); }},
            {"grid.xdmf", [&](const auto& file) {
               stencils::SnapshotFiles files(file);
               files.write({on_grid}, 1, 0.5);
               files.flush();
             }}};
  }

  void write_all(const std::filesystem::path& folder) const {
    for (const auto& [name, write] : writers()) write(folder / name);
  }

  ScratchDirectory scratch;
  Mesh mesh = unit_square(4, 4);
  FunctionSpace V{mesh, Lagrange(1)};
  Form mass = TrialFunction(V) * TestFunction(V) * dx;
  Function f = Function(V, "<é> & \"f\"").interpolate(Constant(1.5));
  stencils::Function on_grid{stencils::Grid({.shape = {8, 8}, .spacing = {0.5, 1500}}), "<é> & \"g\""};
};

TEST_F(ParallelFaults, RanksWithoutCellsSolveReduceAndWrite) {
  const FunctionSpace small(unit_square(1, 1), Lagrange(1));
  const Function given = Function(small).interpolate([](const Point& x) { return 1 + x[0] + x[1]; }), u(small, "u");
  solve(TrialFunction(small) * TestFunction(small) * dx == given * TestFunction(small) * dx, u);
  EXPECT_NEAR(assemble_scalar(pow(u, 2) * dx), 25.0 / 6, 1e-12);  // with ghosts that nobody has asked to update
  const op2::Global<double> lowest(1, {HUGE_VAL});
  op2::par_loop([](const double* value, double* least) { *least = *value; }, u.dat().set(), op2::read(u.dat()),
                op2::min(lowest));
  EXPECT_NEAR(lowest.read()[0], 1, 1e-12);
  VtkWriter(scratch.path() / "u.pvd").write({u});
  write_checkpoint(scratch.path() / "u.h5", {.functions = {u}});
  EXPECT_NEAR(Checkpoint(scratch.path() / "u.h5").function("u").at({0.25, 0.5})[0], 1.75, 1e-12);
}

TEST_F(ParallelFaults, AFullDiskIsNamedByEveryWriterAndSparesEarlierFiles) {
  write_all(scratch.path());
  const auto before = contents_of(scratch.path());
  f.randomise(1);
  on_grid.set({0, 0}, 1);
  for (const auto& writer : writers()) {
    const std::filesystem::path file = scratch.path() / writer.first;
    EXPECT_ERROR((FullDisk(0), writer.second(file)), "cannot write", scratch.path().string(), "File too large");
    EXPECT_TRUE(contents_of(scratch.path()) == before) << file;
  }
}

TEST_F(ParallelFaults, PathsMayHoldSpacesAndAccents) {
  const std::filesystem::path folder = scratch.path() / "résultats d'été, 100% & $HOME";
  write_all(scratch.path() / "plain");
  write_all(folder);
  EXPECT_TRUE(contents_of(folder) == contents_of(scratch.path() / "plain"));
  EXPECT_NEAR(Checkpoint(folder / "f.h5").function(f.name()).at({0.3, 0.3})[0], 1.5, 1e-14);
  for (const char* name : {"plate.msh", "plate_dolfinx.h5", "plate_dolfinx.xdmf"}) {
    if (world().rank() == 0) std::filesystem::copy(data_file("fem/meshes") / name, folder);
  }
  EXPECT_EQ(read_mesh(folder / "plate.msh").vertices().global_size(),
            read_mesh(folder / "plate_dolfinx.xdmf").vertices().global_size());
}

// Systems need have no such locale installed, so this makes one.
bool use_decimal_commas(const ScratchDirectory& scratch) {
  std::string characters = "<code_set_name> ANSI_X3.4-1968\n<escape_char> /\nCHARMAP\n";
  for (int code = 0; code < 128; ++code) characters += fmt::format("<U{0:04X}> /x{0:02x}\n", code);
  const std::string command = fmt::format(
      "localedef --force --quiet -f '{}' -i '{}' '{}'", scratch.write("ascii", characters + "END CHARMAP\n").string(),
      scratch.write("numbers", "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \".\"\ngrouping 3\nEND LC_NUMERIC\n")
          .string(),
      (scratch.path() / "commas").string());
  // It always complains of the categories that are missing.
  if (world().any(world().rank() == 0 && std::system(command.c_str()) < 0)) return false;
  const ScopedVariable search_path("LOCPATH", scratch.path());
  return !world().any(std::setlocale(LC_NUMERIC, "commas") == nullptr);
}

TEST_F(ParallelFaults, DecimalCommasChangeNoFileAndNoOption) {
  write_all(scratch.path() / "points");
  if (!use_decimal_commas(scratch)) GTEST_SKIP() << "localedef made no locale";
  const Function u(V);
  EXPECT_NO_THROW({
    write_all(scratch.path() / "commas_out");
    read_mesh(data_file("fem/meshes/plate.msh"));
    read_mesh(data_file("xdmf/meshio.xdmf"));
    solve(mass == f * TestFunction(V) * dx, u, {.options = "-pc_type jacobi -ksp_rtol 0.000000000001"});
  });
  EXPECT_STREQ(std::localeconv()->decimal_point, ",");
  std::setlocale(LC_NUMERIC, "C");
  EXPECT_NEAR(u.at({0.3, 0.3})[0], 1.5, 1e-10);
  EXPECT_TRUE(contents_of(scratch.path() / "commas_out") == contents_of(scratch.path() / "points"));
}

}  // namespace
}  // namespace weft::test
