#include <weft/base/progress.hpp>

#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <utility>

namespace weft {
namespace {

// Zero unless the standard output is a terminal.
std::size_t terminal_width() {
  winsize size{};
  return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

}  // namespace

Progress::Progress(std::string label, int steps)
    : label_(std::move(label)), steps_(steps), prints_(world().rank() == 0) {
  if (steps < 0) fail("'{}' cannot have {} steps", label_, steps);
}

Progress::~Progress() {
  if (line_is_open_) std::fputc('\n', stdout);
}

void Progress::advance(std::string_view detail) {
  constexpr int bar_length = 10;
  steps_ = std::max(steps_, ++done_);
  if (!prints_) return;
  const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  const std::string count = fmt::format("{} {:{}}/{}", label_, done_, std::to_string(steps_).size(), steps_);
  if (const std::size_t width = terminal_width(); width == 0) {
    fmt::print("{}  {:.1f} s  {}\n", count, seconds, detail);
  } else {
    const std::string bar(static_cast<std::size_t>(done_) * bar_length / steps_, '#');
    const std::string line = fmt::format("{} [{:.<{}}] {:.0f} s left  {}", count, bar, bar_length,
                                         seconds / done_ * (steps_ - done_), detail);
    // A line that wraps could not be redrawn.
    line_is_open_ = done_ < steps_;
    fmt::print("\r{}\033[K{}", line_is_open_ ? line.substr(0, width - 1) : line, line_is_open_ ? "" : "\n");
  }
  std::fflush(stdout);
}

}  // namespace weft
