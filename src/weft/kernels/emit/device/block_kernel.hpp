#pragma once

#include <weft/kernels/emit/device/block_binding.hpp>
#include <weft/kernels/emit/device/dialect.hpp>
#include <weft/kernels/emit/device/teams.hpp>

#include <string>

namespace weft::kernels {

/// The text of an entry point `run(int first_block, int element_count, pointers...)`.
struct EmittedBlockLoop {
  std::string text;
  std::vector<int> pointers;   ///< the positions of those that it takes
  std::vector<double> tables;  ///< for one more pointer after them, unless empty
  int threads;
  std::size_t scratch_bytes;  ///< for each block of a launch
};

/// A kernel as the blocks of a device run it. A thread computes one element in its registers. A sum-factorised or large
/// kernel has a team of threads for each instead, whose arrays lie in shared memory.
class BlockKernel {
 public:
  /// `is_global` says which parameters are Globals.
  BlockKernel(const Kernel& kernel, const std::vector<bool>& is_global, const DeviceLimits& limits);
  BlockKernel(const BlockKernel&) = delete;
  BlockKernel& operator=(const BlockKernel&) = delete;

  bool has_teams() const { return teams_.has_value(); }

  /// The most that a block should have, a power of two.
  int elements() const { return elements_; }

  /// The shared memory that is left for staged data.
  int staging_bytes() const { return has_teams() ? 0 : shared_bytes_; }

  /// Whether it loads or stores more than half of a parameter's entries.
  bool uses_most_of(int argument) const { return is_mostly_used_[argument]; }

  EmittedBlockLoop emit(const BlockBindings& bindings) const;

 private:
  Kernel kernel_;
  std::vector<Statement> statements_;  // of one thread, if there are no teams
  std::optional<TeamSchedule> teams_;
  std::vector<bool> is_mostly_used_;
  int shared_bytes_, elements_ = 1, team_size_ = 1;
  bool needs_scratch_ = false;
};

}  // namespace weft::kernels
