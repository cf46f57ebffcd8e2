#include <sys/syscall.h>
#include <unistd.h>

#include <weft/weft.hpp>

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "support/files.hpp"

namespace {

std::vector<std::string>* forced_names = nullptr;

}  // namespace

// Takes the place of the C library's function in this program.
extern "C" int fsync(int descriptor) {
  if (forced_names != nullptr)
    forced_names->push_back(std::filesystem::read_symlink(fmt::format("/proc/self/fd/{}", descriptor)).filename());
  return static_cast<int>(syscall(SYS_fsync, descriptor));
}

namespace weft::test {
namespace {

TEST(ParallelDurability, AStepIsOnTheDiskBeforeTheSeriesListsIt) {
  const ScratchDirectory folder;
  const Function u(FunctionSpace(unit_square(6, 6), Lagrange(1)));
  VtkWriter writer(folder.path() / "out/u.pvd");
  writer.write(0, {u});
  std::vector<std::string> names;
  forced_names = &names;
  writer.write(1, {u});
  forced_names = nullptr;
  names.erase(std::unique(names.begin(), names.end()), names.end());

  std::vector<std::string> expected{"step_000001.vtu.part", "u_vtu"};
  if (world().size() > 1) {
    expected[0] = fmt::format("step_000001_piece{}.vtu.part", world().rank());
    if (world().rank() == 0) expected.insert(expected.end(), {"step_000001.pvtu.part", "u_vtu"});
  }
  if (world().rank() == 0) expected.insert(expected.end(), {"u.pvd.part", "out"});
  EXPECT_EQ(names, expected);
}

}  // namespace
}  // namespace weft::test
