#include <dlfcn.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "support/files.hpp"

namespace weft {
namespace {

namespace fs = std::filesystem;

const fs::path& include_root() {
  static const fs::path root = test::source_directory() / "src";
  return root;
}

/// What a file includes, as it would be spelt between angle brackets.
std::vector<fs::path> includes_of(const fs::path& file) {
  std::vector<fs::path> includes;
  std::ifstream text(include_root() / file);
  for (std::string line; std::getline(text, line);) {
    if (!line.starts_with("#include")) continue;
    const auto open = line.find_first_of("<\""), close = line.find_first_of(">\"", open + 1);
    const fs::path name = line.substr(open + 1, close - open - 1);
    includes.push_back(line[open] == '<' ? name : (file.parent_path() / name).lexically_normal());
  }
  return includes;
}

std::vector<fs::path> library_files() {
  std::vector<fs::path> files;
  for (const auto& entry : fs::recursive_directory_iterator(include_root())) {
    if (entry.is_regular_file()) files.push_back(entry.path().lexically_relative(include_root()));
  }
  return files;
}

bool is_ours(const fs::path& file) { return *file.begin() == "weft"; }

/// The folder under weft/, or "" for the headers that lie in weft/ itself.
std::string layer_of(const fs::path& file) { return file.parent_path() == "weft" ? "" : *++file.begin(); }

TEST(Structure, AFolderIncludesOnlyEarlierOnes) {
  const std::vector<std::string> layers{"base",  "kernels",  "gpu",     "tiling", "op2", "mesh",
                                        "forms", "stencils", "solvers", "io",     ""};
  const auto position = [&](const fs::path& file) { return std::ranges::find(layers, layer_of(file)); };
  ASSERT_FALSE(library_files().empty());
  for (const fs::path& file : library_files()) {
    ASSERT_TRUE(position(file) != layers.end()) << file << " is in no known layer";
    for (const fs::path& included : includes_of(file)) {
      EXPECT_TRUE(!is_ours(included) || position(included) <= position(file)) << file << " includes " << included;
    }
  }
}

/// The headers of other libraries that a file brings in, each with one of our files that names it.
std::map<std::string, fs::path> foreign_headers(const fs::path& start) {
  std::map<std::string, fs::path> foreign;
  std::set<fs::path> seen{start};
  for (std::vector<fs::path> pending{start}; !pending.empty();) {
    const fs::path file = pending.back();
    pending.pop_back();
    for (const fs::path& included : includes_of(file)) {
      const bool is_standard =
          (!included.has_extension() && !included.has_parent_path()) || included == "math.h" || included == "stdlib.h";
      if (!is_ours(included) && !is_standard) foreign.emplace(included, file);
      if (is_ours(included) && seen.insert(included).second) pending.push_back(included);
    }
  }
  return foreign;
}

TEST(Structure, OnlySolversKnowPetsc) {
  for (const fs::path& file : library_files()) {
    if (layer_of(file) == "solvers" || file == "weft/petsc.hpp") continue;
    for (const auto& [header, includer] : foreign_headers(file)) {
      EXPECT_FALSE(header.starts_with("petsc")) << file << " gets " << header << " from " << includer;
    }
  }
}

TEST(Structure, PublicHeadersBringInNoLibraryButMpi) {
  for (const char* file : {"weft/weft.hpp", "weft/op2.hpp", "weft/stencils.hpp"}) {
    const auto foreign = foreign_headers(file);
    EXPECT_TRUE(foreign.contains("mpi.h")) << file;
    for (const auto& [header, includer] : foreign) EXPECT_EQ(header, "mpi.h") << file << " through " << includer;
  }
}

TEST(Blas, IsTheOpenMpBuildOfOpenBlas) {
  void* const threading_model = dlsym(RTLD_DEFAULT, "openblas_get_parallel");
  ASSERT_NE(threading_model, nullptr);
  constexpr int openmp = 2;
  EXPECT_EQ(reinterpret_cast<int (*)()>(threading_model)(), openmp);

  Dl_info openblas{}, provider{};
  dladdr(threading_model, &openblas);
  for (const char* routine : {"dgemm_", "dgetrf_"}) {
    ASSERT_NE(dladdr(dlsym(RTLD_DEFAULT, routine), &provider), 0) << routine;
    EXPECT_EQ(fs::canonical(provider.dli_fname).parent_path(), fs::canonical(openblas.dli_fname).parent_path());
  }
}

}  // namespace
}  // namespace weft
