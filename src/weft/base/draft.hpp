#pragma once

#include <filesystem>
#include <functional>
#include <iosfwd>
#include <string>

namespace weft {

using Contents = std::function<void(std::ostream&)>;

/// A file that is written beside its target and then takes its place at once, so that readers see the old file or the
/// whole new one, even after a power cut. A draft that is not published is removed. Nothing here communicates.
class Draft {
 public:
  /// Makes missing folders. Throws with the system's reason if anything cannot be written.
  /// Writers that may race for one target give different suffixes.
  Draft(const std::filesystem::path& target, const Contents& contents, const std::string& suffix = "");
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft();

  /// Adds to the draft of `target`, which another rank may hold.
  static void extend(const std::filesystem::path& target, const Contents& contents);

  /// Where the draft of `target` lies.
  static std::filesystem::path path_of(const std::filesystem::path& target);

  /// Waits until what this process wrote to the draft of `target` is on the disk. Only ranks that opened another's
  /// draft themselves need call it.
  static void force_to_disk(const std::filesystem::path& target);

  /// The file is on the disk when this returns.
  void publish();

  /// Does not wait for the disk, so a power cut may leave the file damaged.
  void publish_unforced();

 private:
  struct Paths {
    std::filesystem::path target, draft;
  };
  explicit Draft(Paths paths) : target_(std::move(paths.target)), path_(std::move(paths.draft)) {}

  std::filesystem::path target_, path_;
  bool published_ = false;
};

/// What a disk writes whole or not at all.
constexpr std::size_t sector_bytes = 512;

/// Replaces bytes within one sector of a file, and forces them to the disk. Returns whether that has worked, which it
/// does not if the file has another size by now.
bool overwrite_in_sector(const std::filesystem::path& file, std::size_t file_bytes, std::size_t offset,
                         const std::string& text);

/// Makes the missing folders on the way to a file.
void make_folder_of(const std::filesystem::path& file);

}  // namespace weft
