#pragma once

#include <weft/base/communicator.hpp>

#include <sys/resource.h>

#include <algorithm>
#include <chrono>
#include <vector>

// Each figure is the largest of any rank. All calls are collective.
namespace weft::bench {

class Stopwatch {
 public:
  double seconds() const { return world().max(std::chrono::duration<double>(Clock::now() - start_).count()); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

/// The median of at least five runs, and of as many more as fit into a second.
template <class Work>
double median_seconds(const Work& work) {
  std::vector<double> times;
  for (double total = 0; times.size() < 5 || total < 1; total += times.back()) {
    const Stopwatch clock;
    work();
    times.push_back(clock.seconds());
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

inline double peak_megabytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return world().max(usage.ru_maxrss / 1024.0);
}

}  // namespace weft::bench
