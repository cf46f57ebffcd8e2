#include "support/files.hpp"

#include <weft/base/communicator.hpp>

#include <cstdlib>
#include <fstream>
#include <sstream>

namespace weft::test {

std::filesystem::path source_directory() { return WEFT_SOURCE_DIR; }

std::filesystem::path data_file(const std::string& name) { return source_directory() / "tests" / "data" / name; }

std::string read_text(const std::filesystem::path& file) {
  std::ostringstream text;
  text << std::ifstream(file, std::ios::binary).rdbuf();
  return text.str();
}

std::map<std::filesystem::path, std::string> contents_of(const std::filesystem::path& folder) {
  std::map<std::filesystem::path, std::string> files;
  world().barrier();
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file()) files[entry.path().lexically_relative(folder)] = read_text(entry.path());
  }
  world().barrier();
  return files;
}

ScratchDirectory::ScratchDirectory() {
  std::string name = std::filesystem::temp_directory_path() / "weft-test-XXXXXX";
  if (world().rank() == 0) name = mkdtemp(name.data());
  world().broadcast(name);
  path_ = name;
}

ScratchDirectory::~ScratchDirectory() {
  world().barrier();
  std::error_code ignored;
  if (world().rank() == 0) std::filesystem::remove_all(path_, ignored);
}

std::filesystem::path ScratchDirectory::write(const std::string& name, const std::string& contents) const {
  world().barrier();
  if (world().rank() == 0) std::ofstream(path_ / name, std::ios::binary) << contents;
  world().barrier();
  return path_ / name;
}

}  // namespace weft::test
