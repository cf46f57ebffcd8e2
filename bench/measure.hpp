#pragma once

#include <weft/base/communicator.hpp>
#include <weft/op2/scheduling.hpp>

#include <sys/resource.h>

#include <algorithm>
#include <chrono>
#include <vector>

// Each figure is the largest of any rank. All calls are collective.
namespace weft::bench {

/// Times the loops that are called while it runs, and no others, however long they stay queued.
class Stopwatch {
 public:
  Stopwatch() {
    op2::complete();
    start_ = Clock::now();
  }
  double seconds() const {
    op2::complete();
    return world().max(std::chrono::duration<double>(Clock::now() - start_).count());
  }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_;
};

inline double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

/// The median of at least five runs, and of as many more as fit into `patience` seconds.
template <class Work>
double median_seconds(const Work& work, double patience = 1) {
  std::vector<double> times;
  for (double total = 0; times.size() < 5 || total < patience; total += times.back()) {
    const Stopwatch clock;
    work();
    times.push_back(clock.seconds());
  }
  return median(std::move(times));
}

inline double peak_megabytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return world().max(usage.ru_maxrss / 1024.0);
}

}  // namespace weft::bench
