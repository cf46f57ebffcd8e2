#pragma once

#include <weft/kernels/optimisation.hpp>

#include <optional>
#include <string>
#include <vector>

namespace weft::stencils {

/// Where an expression that neighbours share is kept.
enum class Temporaries : std::uint8_t {
  rotating,     ///< in one pass: in a few planes of a block, which take turns
  block_local,  ///< in one pass: for a whole block, before its points are computed
  two_pass,     ///< for the whole grid, by a sweep of its own
};

/// How threads share out blocks.
enum class Balance : std::uint8_t {
  automatic,  ///< `dynamic` from 10 flops a point on
  fixed,      ///< in turn
  dynamic,    ///< as each becomes free
};

/// How the threads of a device share out points.
enum class Blocking : std::uint8_t {
  automatic,
  solid,     ///< a box of threads, each of which loads all that it needs
  streamed,  ///< a plane of threads that moves along the first axis, with that plane in shared memory
};

/// What is 0 or empty is left to a model, or to the autotuner.
struct DeviceSchedule {
  Blocking blocking = Blocking::automatic;
  std::vector<int> threads{};  ///< of a block, along each axis
  int lanes = 0;               ///< points of a row that a thread loads and computes together: 1, 2, or 4 floats
  int chunk = 0;               ///< planes that a streamed block goes through
  bool operator==(const DeviceSchedule&) const = default;
};

/// The order in which an operator visits points. What is 0, empty or not given is left to a model, or to the autotuner.
struct Schedule {
  int time_tile = 0;               ///< steps that a block is taken through before the next
  std::vector<int> block{};        ///< points along each axis
  int strip = 0;                   ///< in 3D, blocks along the middle axis that go along the first together
  std::vector<int> unroll{};       ///< rows along each axis that are computed at once; along the last, vectors
  std::optional<bool> shuffles{};  ///< whether neighbours in a row come from shifting aligned vectors, with AVX-512
  std::optional<bool> prefetch{};  ///< whether to ask for the next rows' inputs
  int row_piece = 0;  ///< points of each row that are computed before the next row, so that rows share the first cache
  Balance balance = Balance::automatic;
  DeviceSchedule device{};  ///< which takes the place of the others on a device
};

struct OperatorOptions {
  std::string name = "operator";  ///< for messages and the timing report

  /// `noop` runs no pass, and takes whole grids through one step at a time.
  std::optional<Optimisation> opt{};
  /// In the place of that level's: any of "powers", "cire", "cse", "factorise", "lift" and "reorder".
  std::optional<std::vector<std::string>> passes{};
  int cire_mingain = 10;  ///< flops a point that a temporary must save
  Temporaries temporaries = Temporaries::rotating;

  Schedule schedule{};
  /// Times schedules on copies of the data before the first step, unless the disk cache has the result.
  bool autotune = false;

  /// Computes only in a box round the values whose magnitude is above this, and sets the others to 0.
  std::optional<double> compute_box{};
};

}  // namespace weft::stencils
