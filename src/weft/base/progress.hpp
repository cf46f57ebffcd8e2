#pragma once

#include <chrono>
#include <string>
#include <string_view>

namespace weft {

/// Reports the steps of a long run on the standard output of rank 0: as one bar that is redrawn on a terminal, and as
/// a line per step in a file or pipe. It does not communicate.
class Progress {
 public:
  Progress(std::string label, int steps);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  /// Counts a step as done, and shows `detail` beside it.
  void advance(std::string_view detail = {});

 private:
  std::string label_;
  int steps_, done_ = 0;
  bool prints_;
  bool line_is_open_ = false;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace weft
