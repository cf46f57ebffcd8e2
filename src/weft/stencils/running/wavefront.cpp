#include <weft/stencils/running/wavefront.hpp>

#include <weft/base/threads.hpp>

#include <atomic>
#include <thread>

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

namespace weft::stencils {
namespace {

/// The tails of a wave decay through the denormal numbers, on which some processors take a hundred times as long.
class FlushedDenormals {
 public:
  FlushedDenormals() : previous_(mode()) { set_mode(previous_ | flush_bits); }
  FlushedDenormals(const FlushedDenormals&) = delete;
  FlushedDenormals& operator=(const FlushedDenormals&) = delete;
  ~FlushedDenormals() { set_mode(previous_); }

 private:
#if defined(__x86_64__)
  static constexpr std::uint64_t flush_bits = 0x8040;
  static std::uint64_t mode() { return _mm_getcsr(); }
  static void set_mode(std::uint64_t bits) { _mm_setcsr(static_cast<unsigned>(bits)); }
#elif defined(__aarch64__)
  static constexpr std::uint64_t flush_bits = 1 << 24;
  static std::uint64_t mode() {
    std::uint64_t bits = 0;
    __asm__ volatile("mrs %0, fpcr" : "=r"(bits));
    return bits;
  }
  static void set_mode(std::uint64_t bits) { __asm__ volatile("msr fpcr, %0" : : "r"(bits)); }
#else
  static constexpr std::uint64_t flush_bits = 0;
  static std::uint64_t mode() { return 0; }
  static void set_mode(std::uint64_t) {}
#endif
  std::uint64_t previous_;
};

class Wavefront {
 public:
  Wavefront(std::span<const Front> fronts, const Tiling& tiling)
      : fronts_(fronts.begin(), fronts.end()), tiling_(tiling) {
    Box plain;
    for (const Front& front : fronts) plain = plain | front.box;
    for (int axis = 0; axis < 3; ++axis) {
      const bool is_whole = tiling.block[axis] >= plain.extents()[axis];
      for (Front& front : fronts_) {
        if (is_whole) front.lag[axis] = 0;
        is_ordered_[axis] = is_ordered_[axis] || front.lag[axis] != fronts_[0].lag[axis];
      }
      if (is_whole) tiling_.block[axis] = plain.extents()[axis] + 2 * widest_vector;
    }
    for (const Front& front : fronts_) skewed_ = skewed_ | front.box.swept(Box::at(front.lag));
    skewed_.lo[2] &= -widest_vector;
    for (int axis = 0; axis < 3; ++axis) blocks_[axis] = parts(skewed_.extents()[axis], tiling_.block[axis]);
    // Where nothing passes along the first axis, its blocks are columns of their own.
    per_column_ = {is_ordered_[0] ? blocks_[0] : 1, tiling.strip, 1};
    // Threads on one row would fetch each other's cache lines.
    if (!is_ordered_[0] && !is_ordered_[2] && blocks_[0] >= tiling.threads) per_column_[2] = blocks_[2];
    for (int axis = 0; axis < 3; ++axis) columns_[axis] = parts(blocks_[axis], per_column_[axis]);
    progress_ = std::vector<Progress>(skewed_.empty() ? 0 : Box{{}, columns_}.volume());
  }

  void run(const Visit& visit) {
    const auto count = static_cast<int>(progress_.size());
    std::atomic<int> next = 0;
    on_team(std::clamp(count, 1, tiling_.threads), [&](int thread, int team_size) {
      const FlushedDenormals flushed;
      for (int column = tiling_.is_dynamic ? next++ : thread; column < count;
           column = tiling_.is_dynamic ? next++ : column + team_size) {
        run_column(column, thread, visit);
      }
    });
  }

 private:
  struct alignas(64) Progress {
    std::atomic<std::int64_t> visits = 0;  // that the column's last row of blocks has had
  };

  static int parts(int length, int part) { return (length + part - 1) / std::max(part, 1); }

  void wait_for(int column, std::int64_t visits, std::int64_t& known) const {
    for (int spins = 0; known < visits; ++spins) {
      known = progress_[column].visits.load(std::memory_order_acquire);
      if (spins > 2000) std::this_thread::yield();
    }
  }

  void run_column(int column, int thread, const Visit& visit) {
    const Shift place{column / columns_[2] / columns_[1], column / columns_[2] % columns_[1], column % columns_[2]};
    Box own;
    for (int axis = 0; axis < 3; ++axis) {
      own.lo[axis] = place[axis] * per_column_[axis];
      own.hi[axis] = std::min(own.lo[axis] + per_column_[axis], blocks_[axis]);
    }
    std::array<std::int64_t, 3> known{};
    const auto run_block = [&](const Shift& block) {
      Shift corner = skewed_.lo;
      for (int axis = 0; axis < 3; ++axis) corner[axis] += block[axis] * tiling_.block[axis];
      const bool is_last = block[1] + 1 == own.hi[1] && block[2] + 1 == own.hi[2];
      for (std::size_t k = 0; k < fronts_.size(); ++k) {
        const auto visits = static_cast<std::int64_t>(block[0] * fronts_.size() + k + 1);
        if (is_ordered_[1] && place[1] > 0) wait_for(column - columns_[2], visits, known[1]);
        if (is_ordered_[2] && place[2] > 0) wait_for(column - 1, visits, known[2]);
        const Shift lo = kernels::minus(corner, fronts_[k].lag);
        const Box part = fronts_[k].box & Box{lo, kernels::plus(lo, tiling_.block)};
        if (!part.empty()) visit(k, part, thread);
        if (is_last) progress_[column].visits.store(visits, std::memory_order_release);
      }
    };
    for (int x = own.lo[0]; x < own.hi[0]; ++x) {
      for (int y = own.lo[1]; y < own.hi[1]; ++y) {
        for (int z = own.lo[2]; z < own.hi[2]; ++z) run_block({x, y, z});
      }
    }
  }

  std::vector<Front> fronts_;
  Tiling tiling_;
  std::array<bool, 3> is_ordered_{};  // whether blocks depend on their neighbours along an axis
  Box skewed_;
  Shift blocks_{}, per_column_{}, columns_{};
  std::vector<Progress> progress_;
};

}  // namespace

void run_wavefront(std::span<const Front> fronts, const Tiling& tiling, const Visit& visit) {
  if (std::ranges::any_of(fronts, [](const Front& front) { return !front.box.empty(); }))
    Wavefront(fronts, tiling).run(visit);
}

}  // namespace weft::stencils
