#pragma once

#include <weft/kernels/sweeps/sweep.hpp>
#include <weft/kernels/target.hpp>

#include <string>

// A sweep becomes a RangeFunction whose range is along the first axis. Rows start on multiples of 64 bytes, and may be
// read for `row_overrun` points before and after those that are needed.
namespace weft::kernels {

constexpr int row_overrun = 128;

/// Positions in the array of pointers.
namespace sweep_pointer {
constexpr int box = 0;          ///< the Box to visit
constexpr int faults = 1;       ///< an int for each array, which is set when a value to pack is negative
constexpr int rows = 2;         ///< for corners: the first of them in each row, with shape (planes, rows)
constexpr int corners = 3;      ///< in the order of their positions
constexpr int samples = 4;      ///< a double for each corner
constexpr int first_array = 5;  ///< each points at position 0; one without axes holds doubles
}  // namespace sweep_pointer

/// A grid point beside one of some scattered points.
struct Corner {
  std::int32_t row, column, point;
  double weight;
};

/// The arrays that the functions of one library work on.
struct SweepArrays {
  std::vector<GridArray> arrays;
  std::vector<ArrayLayout> layouts;
  ScalarType real;
};

/// How many rows and vectors a function computes at once. They share loads, and whatever else they have in common.
struct Unrolling {
  Shift copies{1, 1, 1};
  bool shuffles = false;  ///< whether neighbours in a row come from shifting aligned vectors, where the target can
  bool prefetch = false;  ///< whether to ask for the next rows' inputs
  int piece = 0;          ///< points of each row in a plane that are computed before the next ones; 0 for all
  bool operator==(const Unrolling&) const = default;
};

inline int vector_registers(const Target& target) { return target.name == "avx2" || target.name == "sse2" ? 16 : 32; }

std::string emit_sweep_prelude(const Target& target, ScalarType real);

/// The temporaries of the sweep must have been computed.
std::string emit_sweep(const std::string& name, const Sweep& sweep, const SweepArrays& arrays,
                       const Unrolling& unrolling, const Target& target);

/// What happens at each corner in the box.
struct CornerKernel {
  Node value;
  std::optional<int> target;  ///< the array that gets the value; without one it becomes the corner's sample
  int weight;                 ///< an array without axes that stands for the corner's weight
  std::optional<int> series;  ///< likewise for the value of its point, which it holds for all points
};

std::string emit_corners(const std::string& name, const CornerKernel& kernel, const SweepArrays& arrays,
                         int rows_per_plane);

}  // namespace weft::kernels
