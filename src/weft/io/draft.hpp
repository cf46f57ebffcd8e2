#pragma once

#include <filesystem>
#include <functional>
#include <iosfwd>

namespace weft::io {

using Contents = std::function<void(std::ostream&)>;

/// A file that is written beside its target and then takes its place at once, so that readers see the old file or the
/// whole new one however the program ends. A draft that is not published is removed. Nothing here communicates.
class Draft {
 public:
  /// Makes missing folders. Throws with the system's reason if anything cannot be written.
  Draft(std::filesystem::path target, const Contents& contents);
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft();

  /// Adds to the draft of `target`, which another rank may hold.
  static void extend(const std::filesystem::path& target, const Contents& contents);

  void publish();

 private:
  explicit Draft(std::filesystem::path target) : target_(std::move(target)) {}

  std::filesystem::path target_;
  bool published_ = false;
};

/// Makes the missing folders on the way to a file.
void make_folder_of(const std::filesystem::path& file);

}  // namespace weft::io
