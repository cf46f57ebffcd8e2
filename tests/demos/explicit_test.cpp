#include <weft/weft.hpp>

#include <cmath>

#include "parts/airfoil_model.hpp"
#include "parts/wave_model.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/settings.hpp"

namespace demos {
namespace {

using namespace weft;

struct Way {
  op2::Scheduling scheduling;
  int threads;
};
const std::vector<Way> ways{{{.lazy = false}, 1},    {{.lazy = false}, 2},   {{}, 1}, {{}, 2},
                            {{.tile_size = 128}, 1}, {{.tile_size = 128}, 2}};

TEST(ParallelAirfoil, HasTheReferenceResidualsUnderEverySchedule) {
  const auto file = test::source_directory() / "../shared/reference/airfoil/naca0012_4050.dat";
  if (!std::filesystem::exists(file)) GTEST_SKIP() << "the mesh is not part of this project";
  const AirfoilMesh mesh = read_airfoil_mesh(file);
  for (const auto& [setting, threads] : ways) {
    const test::ScopedScheduling scheduling(setting);
    const test::ScopedThreads scoped(threads);
    const Airfoil flow = Airfoil::on(mesh, threads == 1);
    const auto rms_after = [&](int iterations) {
      for (int k = 0; k < iterations; ++k) flow.iterate();
      return flow.rms();
    };
    EXPECT_NEAR(rms_after(1) / 5.914744870637254e-03, 1, 1e-10);
    EXPECT_NEAR(rms_after(99) / 3.489587178208173e-04, 1, 1e-9);
    if (world().size() * threads > 2) continue;  // the rest takes long where they share cores
    EXPECT_NEAR(rms_after(900) / 9.420420804719277e-07, 1, 1e-7);
  }
}

// That holds only if every cell's edges close round it, with their normals outwards.
TEST(ParallelAirfoil, TheGeneratedMeshKeepsAUniformFlowAndSettlesRoundTheWall) {
  AirfoilMesh mesh = joukowski_mesh(12);
  const Airfoil flow = Airfoil::on(mesh, false);
  flow.iterate();
  const double first = flow.rms();
  for (int k = 0; k < 300; ++k) flow.iterate();
  EXPECT_LT(flow.rms(), 1e-2 * first);

  std::ranges::fill(mesh.side_kinds, AirfoilMesh::far_field);
  const Airfoil uniform = Airfoil::on(mesh, false);
  uniform.iterate();
  EXPECT_LT(uniform.rms(), 1e-14);
}

TEST(AirfoilFiles, ReadAsUsersSaveThemOrNameTheFault) {
  const test::ScratchDirectory folder;
  const auto read = [&](const std::string& text) { return read_airfoil_mesh(folder.write("mesh.dat", text)); };
  const AirfoilMesh mesh =
      read("\xef\xbb\xbf# a square\r\n4 1 0 1\r\n\r\n0 0\r\n+1.0E0\t0\r\n1 1\r\n0 1 # top\r\n0 1 2 3\r\n1 0 0 2");
  EXPECT_EQ(mesh.positions, (std::vector<double>{0, 0, 1, 0, 1, 1, 0, 1}));
  EXPECT_EQ(mesh.side_kinds, std::vector{2});
  EXPECT_ERROR(read("2000000000 1 0 0\n0 0\n"), "mesh.dat", "ends", "coordinate");
  EXPECT_ERROR(read("1 1 0 0\n0 0\n0 0 0 1\n"), "line 3", "a node is 1");
  EXPECT_ERROR(read("1 1 0 0\n0,5 0\n"), "line 2", "coordinate");
  EXPECT_ERROR(read("1 1 0 0\n0 0\n0 0 0 0\n7"), "line 4", "more than");
}

TEST(ParallelWave, ConvergesToAStandingWaveAndKeepsItsEnergyUnderEverySchedule) {
  const auto error_with = [](int cells) {
    const Mesh mesh = unit_square(cells, cells);
    const Expr shape = cos(pi * SpatialCoordinate(mesh)[0]) * cos(pi * SpatialCoordinate(mesh)[1]);
    const Wave wave(mesh, shape);
    wave.step();
    const double energy = wave.energy();
    for (int step = 1; step < 2 * cells; ++step) wave.step();
    EXPECT_NEAR(wave.energy() / energy, 1, 1e-12);
    const Constant amplitude(std::cos(std::sqrt(2.0) * pi * 2 * cells * wave.time_step()));
    return std::sqrt(assemble_scalar(pow(wave.displacement() - amplitude * shape, 2) * dx));
  };
  const double fine = error_with(24);
  EXPECT_NEAR(std::log2(error_with(12) / fine), 2, 0.2);
  for (const auto& [setting, threads] : ways) {
    const test::ScopedScheduling scheduling(setting);
    const test::ScopedThreads scoped(threads);
    EXPECT_NEAR(error_with(24) / fine, 1, 1e-10);
  }
}

}  // namespace
}  // namespace demos
