#include <weft/base/draft.hpp>

#include <weft/base/fail.hpp>

#include <cerrno>
#include <cstring>
#include <fstream>

namespace weft {
namespace {

void write_draft(const std::filesystem::path& draft, const std::filesystem::path& target, std::ios::openmode mode,
                 const Contents& contents) {
  std::ofstream file;
  file.exceptions(std::ios::failbit | std::ios::badbit);
  try {
    file.open(draft, mode | std::ios::binary);
    contents(file);
    file.close();
  } catch (const std::ios::failure&) {
    fail("cannot write '{}': {}", target.string(), std::strerror(errno));
  }
}

// Renaming onto a symbolic link would replace the link, and leave the file behind it stale.
std::filesystem::path behind_links(const std::filesystem::path& target) {
  std::error_code ignored;  // writing reports it
  return std::filesystem::is_symlink(target, ignored) ? std::filesystem::weakly_canonical(target) : target;
}

}  // namespace

std::filesystem::path Draft::path_of(const std::filesystem::path& target) { return behind_links(target) += ".part"; }

// Delegating makes the destructor run if writing throws.
Draft::Draft(const std::filesystem::path& target, const Contents& contents, const std::string& suffix)
    : Draft(Paths{behind_links(target), path_of(target) += suffix}) {
  make_folder_of(target_);
  write_draft(path_, target_, std::ios::trunc, contents);
}

Draft::~Draft() {
  std::error_code ignored;
  if (!published_) std::filesystem::remove(path_, ignored);
}

void Draft::extend(const std::filesystem::path& target, const Contents& contents) {
  write_draft(path_of(target), target, std::ios::app, contents);
}

void Draft::publish() {
  std::error_code error;
  std::filesystem::rename(path_, target_, error);
  if (error) fail("cannot write '{}': {}", target_.string(), error.message());
  published_ = true;
}

void make_folder_of(const std::filesystem::path& file) {
  std::error_code error;
  if (file.has_parent_path()) std::filesystem::create_directories(file.parent_path(), error);
  if (error) fail("cannot make the folder '{}': {}", file.parent_path().string(), error.message());
}

}  // namespace weft
