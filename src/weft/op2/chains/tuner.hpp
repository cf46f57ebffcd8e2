#pragma once

#include <weft/op2/scheduling.hpp>

#include <cmath>

namespace weft::op2 {

/// Tries ways to tile on successive runs of a chain: none, several lengths, and then several sizes at the best length.
/// It takes the same number of runs on every rank, whatever they time.
class Tuner {
 public:
  /// A size or length that `setting` gives is kept.
  explicit Tuner(const Scheduling& setting) : given_(setting), best_(setting), best_tiled_(setting) {}

  bool is_done() const;

  /// Whether the next run needs a new plan, and for what: a trial, or at the end the best.
  bool has_moved_on() const;
  Scheduling setting() const;

  /// Takes the time of a run with that setting.
  void record(double seconds);

 private:
  Scheduling given_, best_, best_tiled_;
  double best_seconds_ = HUGE_VAL, best_tiled_seconds_ = HUGE_VAL;
  std::size_t runs_ = 0;
};

}  // namespace weft::op2
