#pragma once

#include <weft/kernels/sweeps/sweep.hpp>

// On a device, a thread computes a cell: a few points that follow each other in a row, and start on a multiple of their
// number. Boxes here count cells along the last axis.
namespace weft::kernels {

/// How the threads of a block share out points.
struct ThreadShape {
  enum class Kind : std::uint8_t {
    flat,      ///< in the order of memory, whatever the box
    solid,     ///< as a box of threads
    streamed,  ///< as a plane of threads that moves along the first axis
  };
  Kind kind = Kind::flat;
  Shift threads{1, 1, 128};
  int lanes = 1;  ///< points in a cell

  int size() const { return threads[0] * threads[1] * threads[2]; }
  Box tile() const { return {{}, threads}; }

  /// The cell that holds a point.
  Shift cell_of(const Shift& point) const { return {point[0], point[1], (point[2] & -lanes) / lanes}; }

  bool operator==(const ThreadShape&) const = default;
};

/// What a streamed block keeps of an array, by the shifts from a thread's cell.
struct Window {
  int array;
  Box column{};   ///< those in the thread's registers
  Box ring{};     ///< round those in shared memory
  Boxes cells{};  ///< of a shared plane, that are computed or loaded apart from the threads' columns
  int level = 0;  ///< of a temporary: the longest chain of others that it needs

  /// The planes, rows and cells in shared memory. With one plane to spare, a step needs no barrier at its end.
  Shift shared_extents(const ThreadShape& shape) const { return plus(shape.tile().swept(ring).extents(), {1, 0, 0}); }

  /// How many of the `cells` fall to a thread.
  int rounds(const ThreadShape& shape) const {
    return static_cast<int>((cells.volume() + shape.size() - 1) / shape.size());
  }
};

struct Staging {
  Sweep sweep;  ///< without temporaries if they find no room
  std::vector<Window> temporaries{}, fields{};
  bool is_complete = true;  ///< whether all that is read at neighbours has found room
};

/// Hands out a streamed block's registers and shared memory, to temporaries first and then to the fields that are read
/// most. The others are read from the device's memory each time.
Staging stage_sweep(const Sweep& sweep, std::span<const GridArray> arrays, ScalarType real, const ThreadShape& shape,
                    int shared_bytes);

}  // namespace weft::kernels
