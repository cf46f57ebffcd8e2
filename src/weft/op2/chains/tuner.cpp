#include <weft/op2/chains/tuner.hpp>

#include <array>

namespace weft::op2 {
namespace {

constexpr std::array trial_lengths{3, 6, 12, 24, 48};
constexpr std::array trial_sizes{1024, 4096, 16384, 65536};
constexpr std::size_t trials = 1 + trial_lengths.size() + trial_sizes.size();
constexpr std::size_t runs_per_trial = 2;  // the faster one counts

}  // namespace

bool Tuner::is_done() const { return runs_ == trials * runs_per_trial; }

bool Tuner::has_moved_on() const { return runs_ % runs_per_trial == 0; }

Scheduling Tuner::setting() const {
  if (is_done()) return best_;
  const std::size_t trial = runs_ / runs_per_trial;
  Scheduling next = best_tiled_;
  next.tiling = trial == 0 ? Tiling::off : Tiling::on;
  if (trial > trial_lengths.size()) {
    if (given_.tile_size == 0) next.tile_size = trial_sizes[trial - 1 - trial_lengths.size()];
  } else if (trial > 0 && given_.chain_length == 0) {
    next.chain_length = trial_lengths[trial - 1];
  }
  return next;
}

void Tuner::record(double seconds) {
  const Scheduling tried = setting();
  if (seconds < best_seconds_) {
    best_ = tried;
    best_seconds_ = seconds;
  }
  if (seconds < best_tiled_seconds_ && tried.tiling == Tiling::on) {
    best_tiled_ = tried;
    best_tiled_seconds_ = seconds;
  }
  ++runs_;
}

}  // namespace weft::op2
