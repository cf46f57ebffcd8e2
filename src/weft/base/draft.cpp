#include <weft/base/draft.hpp>

#include <weft/base/fail.hpp>

#include <fcntl.h>
#include <unistd.h>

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

// Returns the error's number, or 0. Some file systems cannot do this, which is no fault of the file.
int synchronise(const std::filesystem::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return errno;
  const int error = fsync(descriptor) == 0 || errno == EINVAL ? 0 : errno;
  close(descriptor);
  return error;
}

void force_draft(const std::filesystem::path& draft, const std::filesystem::path& target) {
  if (const int error = synchronise(draft)) fail("cannot write '{}': {}", target.string(), std::strerror(error));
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
  force_to_disk(target);
}

void Draft::force_to_disk(const std::filesystem::path& target) { force_draft(path_of(target), target); }

void Draft::publish() {
  force_draft(path_, target_);
  publish_unforced();
  // If the new name does not last, a power cut still leaves the old file whole.
  synchronise(std::filesystem::absolute(target_).parent_path());
}

void Draft::publish_unforced() {
  std::error_code error;
  std::filesystem::rename(path_, target_, error);
  if (error) fail("cannot write '{}': {}", target_.string(), error.message());
  published_ = true;
}

bool overwrite_in_sector(const std::filesystem::path& file, std::size_t file_bytes, std::size_t offset,
                         const std::string& text) {
  const int descriptor = open(file.c_str(), O_WRONLY | O_CLOEXEC);
  if (descriptor < 0) return false;
  const bool is_written =
      lseek(descriptor, 0, SEEK_END) == static_cast<off_t>(file_bytes) &&
      pwrite(descriptor, text.data(), text.size(), static_cast<off_t>(offset)) == std::ssize(text) &&
      fdatasync(descriptor) == 0;
  return close(descriptor) == 0 && is_written;
}

void make_folder_of(const std::filesystem::path& file) {
  std::error_code error;
  if (file.has_parent_path()) std::filesystem::create_directories(file.parent_path(), error);
  if (error) fail("cannot make the folder '{}': {}", file.parent_path().string(), error.message());
}

}  // namespace weft
