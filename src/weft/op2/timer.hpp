#pragma once

#include <weft/op2/loop.hpp>
#include <weft/op2/timing.hpp>

#include <chrono>

namespace weft::op2 {

/// Adds the time of its scope to a row of the timing report, if that is being recorded.
class Timer {
 public:
  Timer(const Loop& loop, std::int64_t flops_per_element);
  Timer(const Mat::State& matrix, const char* activity, std::size_t bytes);
  Timer(const Timer&) = delete;
  Timer& operator=(const Timer&) = delete;
  ~Timer();

  /// Counts some work as halo time too.
  template <class Work>
  void communicating(const Work& work) {
    const Clock::time_point start = now();
    work();
    call_.halo_seconds += std::chrono::duration<double>(now() - start).count();
  }

 private:
  using Clock = std::chrono::steady_clock;
  static Clock::time_point now();

  LoopTiming call_;
  Clock::time_point start_ = now();
};

}  // namespace weft::op2
