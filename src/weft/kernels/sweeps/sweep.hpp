#pragma once

#include <weft/kernels/sweeps/box.hpp>
#include <weft/kernels/traversal.hpp>

#include <map>
#include <optional>
#include <set>
#include <span>
#include <vector>

// A stencil is a kernel whose element is a point of a grid, and whose arguments are windows round that point. So its
// expressions are ordinary nodes without free indices, and a load's offset says which neighbour it reads.
namespace weft::kernels {

constexpr int max_stencil_reach = 511;

/// The axes along which something varies, as a bit set.
using Axes = std::uint8_t;
constexpr Axes all_axes = 7;
constexpr bool has_axis(Axes axes, int axis) { return (axes >> axis & 1) != 0; }

/// An argument of stencils: a field, a line of values along one axis, or one number.
struct GridArray {
  Axes axes = all_axes;
  bool is_steady = false;  ///< the same in all time steps
  int packed_bits = 0;     ///< 8 or 16 if it holds unsigned integers
};

inline std::size_t value_bytes(const GridArray& array, ScalarType real) {
  return array.packed_bits != 0 ? array.packed_bits / 8 : byte_size(real);
}

struct Assignment {
  int array;
  Node value;
};

/// What happens at each point of a region, in any order. Loads see the values from before the sweep.
struct Sweep {
  std::vector<Assignment> stores;
  std::vector<Assignment> temporaries{};  ///< computed in this order, wherever the later ones and the stores read them
  bool scatters = false;  ///< whether each input goes to all the sums that need it before the next is loaded

  /// Those of the temporaries, and then those of the stores.
  std::vector<Node> values() const;
  void set_values(std::span<const Node> values);
};

/// The sweeps of one time step.
struct Stencils {
  std::vector<GridArray> arrays;
  std::vector<Sweep> sweeps;
  std::vector<Assignment> invariants{};  ///< computed before the first step, wherever the sweeps read them
  bool repeats = true;                   ///< whether there is more than one step

  int add(const GridArray& array) {
    arrays.push_back(array);
    return static_cast<int>(arrays.size()) - 1;
  }
};

std::vector<Node> values_of(std::span<const Assignment> assignments);

/// An array's value at a neighbour of the point. Throws if that is too far away.
Node neighbour(int array, const Shift& shift = {});
Shift shift_of(const Node& load);

/// The same expressions at a neighbour.
std::vector<Node> shifted(std::span<const Node> roots, const Shift& by, std::span<const GridArray> arrays);

/// Replaces each load for which `replacement` gives a value.
std::vector<Node> replace_loads(std::span<const Node> roots,
                                const std::function<std::optional<Node>(const Node&)>& replacement);

/// The same stores, with each temporary computed wherever it is read.
Sweep without_temporaries(const Sweep& sweep, std::span<const GridArray> arrays);

/// For each array that is read, the neighbours that are.
using Footprints = std::map<int, std::set<Shift>>;
Footprints footprints(std::span<const Node> roots);

/// The same from a point of the stores, through the temporaries, which are listed too.
Footprints footprints(const Sweep& sweep);

Box hull_of(const std::set<Shift>& shifts);

/// A few boxes that hold some shifts. Those of a star leave its corners out.
std::vector<Box> cover(const std::set<Shift>& shifts);

/// What the value of a node depends on.
struct Variation {
  Axes axes = 0;
  bool is_steady = true;
  Box loads{};  ///< round their shifts

  /// The middle of its loads, which moves with them.
  Shift centre() const;
};
NodeMap<Variation> variations(std::span<const Node> roots, std::span<const GridArray> arrays);

/// The values of expressions that load only from arrays without axes, which hold these numbers.
std::vector<double> evaluate_uniforms(std::span<const Node> roots, std::span<const double> numbers);

/// Operations at each point in each step, without those that are the same at all points.
std::int64_t flops_per_point(std::span<const Node> roots, std::span<const GridArray> arrays);
std::int64_t flops_per_point(const Stencils& stencils);

/// Where an array keeps the value of a point.
struct ArrayLayout {
  std::array<std::int64_t, 3> strides{};
  int planes = 0;  ///< if not 0, it has only so many along the first axis, and they take turns

  std::int64_t offset(const Shift& point) const {
    return point[0] * strides[0] + point[1] * strides[1] + point[2] * strides[2];
  }
};

/// That of a line along one axis, or of one number.
inline ArrayLayout line_layout(Axes axes) { return {{axes & 1, axes >> 1 & 1, axes >> 2 & 1}}; }

/// An array for the interpreter.
struct PlainArray {
  ArrayLayout layout;
  int origin;
};

/// Runs some stores on a box with the interpreter.
void interpret(std::span<const Assignment> stores, const Box& box, std::span<const PlainArray> arrays,
               std::vector<std::vector<double>>& values);

}  // namespace weft::kernels
