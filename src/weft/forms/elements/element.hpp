#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace weft {

/// The extents of a tensor: none for a scalar, one for a vector.
using Shape = std::vector<int>;

int entry_count(const Shape& shape);
std::string to_string(const Shape& shape);

/// Where the nodes of a Lagrange element lie. Up to degree 2 the choices coincide.
enum class NodeSpacing : std::uint8_t {
  lobatto,     ///< well conditioned at any degree
  equispaced,  ///< as visualisation formats want them
};

/// A scalar Lagrange element, on whichever cells the mesh has.
struct ScalarElement {
  int degree;
  NodeSpacing spacing;
  bool operator==(const ScalarElement&) const = default;
};

/// One field of an element: a tensor whose entries all use one scalar element.
struct Field {
  ScalarElement scalar;
  Shape shape;
  bool operator==(const Field&) const = default;
};

/// A finite element. With several fields it is mixed, and its value is a vector of all their entries in turn.
struct Element {
  std::vector<Field> fields;

  bool is_mixed() const { return fields.size() > 1; }
  Shape shape() const;
  /// The scalar element of each entry of the value.
  std::vector<ScalarElement> components() const;
  bool operator==(const Element&) const = default;
};

constexpr int max_element_degree = 20;

/// Continuous piecewise polynomials: Lagrange(2) is scalar, and Lagrange(2, {3}) has three components.
Element Lagrange(int degree, Shape shape = {}, NodeSpacing spacing = NodeSpacing::lobatto);

/// The mixed element with the fields of `a` and then those of `b`.
Element operator*(const Element& a, const Element& b);

std::string to_string(const Element& element);

}  // namespace weft
