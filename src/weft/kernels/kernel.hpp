#pragma once

#include <weft/kernels/access.hpp>
#include <weft/kernels/node.hpp>

#include <vector>

namespace weft::kernels {

/// An argument as the kernel sees it: a flat array that belongs to one element.
struct Parameter {
  Access access;
  int size;
  ScalarType type = ScalarType::float64;
  /// Its memory holds whole vectors of elements entry by entry, so that they need no gathering. Only generated code for
  /// one target can make sense of it. A loop must reach consecutive elements of it, through a map of arity 1.
  bool is_interleaved = false;
  bool operator==(const Parameter&) const = default;
};

/// How many more elements than a loop reaches an interleaved parameter needs room for.
constexpr int spare_interleaved_elements = 32;

/// For all values of the offset's indices, the entry's result. The loops nest in the order of the offset's terms.
struct Store {
  int argument;
  Offset offset;
  Node value;
};

/// What happens to one element. Loads see the values from before the kernel. No entry is stored twice; a stored value
/// is written, added or compared as its parameter's access says, and an entry without one is left alone.
struct Kernel {
  std::vector<Parameter> parameters;
  std::vector<Store> stores;

  std::vector<Node> values() const;
  Kernel with_values(const std::vector<Node>& values) const;
};

bool holds(const Kernel& kernel, Op op);

}  // namespace weft::kernels
