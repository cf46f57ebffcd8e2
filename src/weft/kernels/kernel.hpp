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
  bool operator==(const Parameter&) const = default;
};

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
