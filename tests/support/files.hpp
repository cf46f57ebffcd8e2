#pragma once

#include <filesystem>
#include <map>
#include <string>

namespace weft::test {

/// The root of the source tree.
std::filesystem::path source_directory();

/// A file under tests/data.
std::filesystem::path data_file(const std::string& name);

std::string read_text(const std::filesystem::path& file);

/// Every file under a folder, by its path from there, with its contents. Collective, so that no rank writes meanwhile.
std::map<std::filesystem::path, std::string> contents_of(const std::filesystem::path& folder);

/// A new directory that all ranks share, removed at the end of the scope. Collective.
class ScratchDirectory {
 public:
  ScratchDirectory();
  ScratchDirectory(const ScratchDirectory&) = delete;
  ScratchDirectory& operator=(const ScratchDirectory&) = delete;
  ~ScratchDirectory();

  const std::filesystem::path& path() const { return path_; }

  /// Writes a file into the directory and returns its path. Collective.
  std::filesystem::path write(const std::string& name, const std::string& contents) const;

 private:
  std::filesystem::path path_;
};

}  // namespace weft::test
