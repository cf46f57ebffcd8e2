#pragma once

#include <weft/op2/loop.hpp>
#include <weft/op2/timing.hpp>

#include <chrono>

namespace weft::op2 {

bool is_timing();

/// What one call of a loop adds to the timing report, besides its time.
LoopTiming timing_row(const Loop& loop, std::int64_t flops_per_element);

/// Adds the time of its scope to a row of the timing report, if that is being recorded.
class Timer {
 public:
  explicit Timer(const LoopTiming& call) {
    if (!call.name.empty()) start(call);
  }
  Timer(const Mat::State& matrix, const char* activity, std::size_t bytes);
  Timer(const Timer&) = delete;
  Timer& operator=(const Timer&) = delete;
  ~Timer() {
    if (call_) record();
  }

  /// Counts some work as halo time too.
  template <class Work>
  void communicating(const Work& work) {
    if (!call_) return work();
    const Clock::time_point start = Clock::now();
    work();
    call_->halo_seconds += std::chrono::duration<double>(Clock::now() - start).count();
  }

 private:
  using Clock = std::chrono::steady_clock;
  void start(const LoopTiming& call);
  void record() const;

  std::optional<LoopTiming> call_;
  Clock::time_point start_;
};

}  // namespace weft::op2
