#include <weft/base/communicator.hpp>
#include <weft/kernels/jit/compiler.hpp>
#include <weft/kernels/jit/library.hpp>

#include <dlfcn.h>
#include <sys/fsuid.h>
#include <unistd.h>

#include <chrono>
#include <filesystem>
#include <thread>

#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/full_disk.hpp"
#include "support/settings.hpp"

namespace weft::kernels {
namespace {

bool is_another_build = false;

}  // namespace

// Takes the place of the library's function in this program.
const char* generator_digest() {
  static const auto real =
      reinterpret_cast<const char* (*)()>(dlsym(RTLD_NEXT, "_ZN4weft7kernels16generator_digestEv"));
  return is_another_build ? "another" : real();
}

namespace {

namespace fs = std::filesystem;
using test::ScopedVariable;

// Compiles, or finds, a function that stores a number, and returns what it stores.
int run_jit(int number, const Target& target = host_target()) {
  const Library library(
      "void f(int b, int e, void* const* p, void* s) { *(int*)p[0] = " + std::to_string(number) + "; }", target);
  int result = 0;
  void* pointer = &result;
  library.function("f")(0, 0, &pointer, nullptr);
  return result;
}

class ParallelJit : public testing::Test {
 protected:
  // On all ranks together, since the last call.
  std::int64_t new_compilations() {
    return world().sum(compilation_count() - std::exchange(count_, compilation_count()));
  }

  fs::path script(const std::string& commands) const {
    fs::path path = scratch.write("compiler", "#!/bin/sh\n" + commands + "\n");
    fs::permissions(path, fs::perms::owner_all);
    return path;
  }

  test::ScratchDirectory scratch;
  fs::path cache = scratch.path() / "caché with spaces; $(and more)";

 private:
  ScopedVariable variable_{"WEFT_CACHE_DIR", cache};
  std::int64_t count_ = compilation_count();
};

TEST_F(ParallelJit, OneRankCompilesOnceHoweverLateARankIs) {
  for (int late = 0; late < world().size(); ++late) {
    if (world().rank() == late) std::this_thread::sleep_for(std::chrono::milliseconds(100));
    EXPECT_EQ(run_jit(late), late);
    EXPECT_EQ(run_jit(late), late);
    EXPECT_EQ(new_compilations(), 1);
  }
  EXPECT_EQ(fs::status(cache).permissions(), fs::perms::owner_all);
}

TEST_F(ParallelJit, OneWarmCacheServesRanksWithCachesOfTheirOwn) {
  run_jit(7);
  new_compilations();
  const bool warm = world().rank() == world().size() - 1;
  const ScopedVariable own("WEFT_CACHE_DIR", warm ? cache : scratch.path() / std::to_string(world().rank()));
  EXPECT_EQ(run_jit(7), 7);
  EXPECT_EQ(new_compilations(), 0);
}

TEST_F(ParallelJit, RanksMayNeedDifferentCode) { EXPECT_EQ(run_jit(world().rank() % 2), world().rank() % 2); }

TEST_F(ParallelJit, ADamagedEntryIsRepaired) {
  run_jit(3);
  const fs::path entry = fs::directory_iterator(cache)->path();
  for (const std::uintmax_t size : {fs::file_size(entry) / 2, std::uintmax_t{0}}) {
    new_compilations();
    if (world().rank() == 0) fs::resize_file(entry, size);
    world().barrier();
    EXPECT_EQ(run_jit(3), 3);
    EXPECT_EQ(new_compilations(), 1);
  }
}

TEST_F(ParallelJit, TheKeyHoldsTheBuildTheFlagsAndTheInstructionSet) {
  run_jit(1);
  is_another_build = true;
  run_jit(1);
  is_another_build = false;
  Target other = host_target();
  other.flag = "-DANOTHER_CPU";
  run_jit(1, other);
  const ScopedVariable flags("WEFT_CFLAGS", "-O1");
  run_jit(1);
  EXPECT_EQ(new_compilations(), 4);
}

TEST_F(ParallelJit, AFailedOrKilledCompilerIsReportedEverywhereAndBlocksNothing) {
  const ScopedVariable compiler("WEFT_CC", script("echo 'no licence today' >&2; exit 1"));
  EXPECT_ERROR(run_jit(5), "no licence today");
  script("kill -9 $$");
  EXPECT_ERROR(run_jit(5), "failed on a generated kernel");
  script("exec cc \"$@\"");
  EXPECT_EQ(run_jit(5), 5);
}

TEST_F(ParallelJit, AWarmCacheNeedsNoCompiler) {
  const fs::path path = script("exec cc \"$@\"");
  const ScopedVariable compiler("WEFT_CC", path);
  run_jit(5);
  if (world().rank() == 0) fs::remove(path);
  EXPECT_EQ(run_jit(5), 5);
  EXPECT_ERROR(run_jit(6), "cannot start the C compiler", "WEFT_CC");
}

TEST_F(ParallelJit, AReadOnlyCacheServesWhatItHolds) {
  run_jit(1);
  const auto set_permissions = [&](unsigned bits) {
    world().barrier();
    for (const fs::path& path : {scratch.path(), cache, fs::directory_iterator(cache)->path()})
      fs::permissions(path, static_cast<fs::perms>(bits));
    world().barrier();
  };
  set_permissions(0555);
  constexpr uid_t nobody = 65534;
  setfsuid(nobody);  // root could write all the same; others stay who they are
  EXPECT_NO_THROW(EXPECT_EQ(run_jit(1), 1));
  EXPECT_ERROR(run_jit(2), "WEFT_CACHE_DIR", "Permission denied");
  setfsuid(geteuid());
  set_permissions(0700);
}

TEST_F(ParallelJit, AFullOrMissingPlaceToCompileIsNamedAndBlocksNothing) {
  EXPECT_ERROR((test::FullDisk(0, 10), run_jit(1)), "cannot write", "File too large");
  EXPECT_ERROR((ScopedVariable("TMPDIR", scratch.path() / "absent"), run_jit(1)), "absent", "TMPDIR");
  EXPECT_EQ(run_jit(1), 1);
}

TEST_F(ParallelJit, ACacheThatCannotBeWrittenIsNamed) {
  const ScopedVariable blocked("WEFT_CACHE_DIR", scratch.write("file", "") / "below");
  EXPECT_ERROR(run_jit(1), "WEFT_CACHE_DIR", "below");
}

}  // namespace
}  // namespace weft::kernels
