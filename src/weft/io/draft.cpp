#include <weft/io/draft.hpp>

#include <weft/base/fail.hpp>

#include <cerrno>
#include <cstring>
#include <fstream>

namespace weft::io {
namespace {

std::filesystem::path draft_path(std::filesystem::path target) { return target += ".part"; }

void write_draft(const std::filesystem::path& target, std::ios::openmode mode, const Contents& contents) {
  std::ofstream file;
  file.exceptions(std::ios::failbit | std::ios::badbit);
  try {
    file.open(draft_path(target), mode | std::ios::binary);
    contents(file);
    file.close();
  } catch (const std::ios::failure&) {
    fail("cannot write '{}': {}", target.string(), std::strerror(errno));
  }
}

}  // namespace

// Delegating makes the destructor run if writing throws.
Draft::Draft(std::filesystem::path target, const Contents& contents) : Draft(std::move(target)) {
  make_folder_of(target_);
  write_draft(target_, std::ios::trunc, contents);
}

Draft::~Draft() {
  std::error_code ignored;
  if (!published_) std::filesystem::remove(draft_path(target_), ignored);
}

void Draft::extend(const std::filesystem::path& target, const Contents& contents) {
  write_draft(target, std::ios::app, contents);
}

void Draft::publish() {
  std::error_code error;
  std::filesystem::rename(draft_path(target_), target_, error);
  if (error) fail("cannot write '{}': {}", target_.string(), error.message());
  published_ = true;
}

void make_folder_of(const std::filesystem::path& file) {
  std::error_code error;
  if (file.has_parent_path()) std::filesystem::create_directories(file.parent_path(), error);
  if (error) fail("cannot make the folder '{}': {}", file.parent_path().string(), error.message());
}

}  // namespace weft::io
