#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <optional>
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

enum class Family : std::uint8_t {
  lagrange,
  discontinuous,
  partly_continuous,  ///< a product of Lagrange and DG
  quadrature,
  real,
  raviart_thomas,
  brezzi_douglas_marini,
  nedelec
};

/// As its constructor is called, such as "Lagrange" or "DG".
const char* name(Family family);

/// The basis functions behind one entry of a value, on whichever cells the mesh has.
struct ScalarElement {
  int degree;
  NodeSpacing spacing;
  Family family = Family::lagrange;
  int axis = 0;  ///< which component of basis functions that are vectors

  struct Factor {
    Family family;
    int degree;
    auto operator<=>(const Factor&) const = default;
  };
  /// The horizontal and the vertical one on an extruded mesh, if they differ. `degree` is then the higher of theirs.
  std::optional<std::array<Factor, 2>> factors{};

  /// Its elements on the base cell and along the column.
  ScalarElement horizontal() const;
  ScalarElement vertical() const;

  /// Whether an unknown is a value at a point. Otherwise it is a moment of a vector.
  bool is_nodal() const { return family <= Family::real; }

  /// Whether its vectors keep their flux through a facet when they are mapped.
  bool is_contravariant() const { return !is_nodal() && family != Family::nedelec; }
  auto operator<=>(const ScalarElement&) const = default;
};

/// One field of an element: a tensor whose entries all use one nodal element, or a vector from another family.
struct Field {
  ScalarElement scalar;
  Shape shape;  ///< for another family, empty until a space knows the mesh

  /// How many unknowns there are for each basis function.
  int copies() const { return scalar.is_nodal() ? entry_count(shape) : 1; }
  bool operator==(const Field&) const = default;
};

/// A finite element. With several fields it is mixed, and its value is a vector of all their entries in turn.
struct Element {
  std::vector<Field> fields;

  bool is_mixed() const { return fields.size() > 1; }
  Shape shape() const;
  /// The scalar element of each entry of the value.
  std::vector<ScalarElement> components() const;
  bool is_nodal() const;
  bool operator==(const Element&) const = default;
};

constexpr int max_element_degree = 20;

/// Continuous piecewise polynomials: Lagrange(2) is scalar, and Lagrange(2, {3}) has three components.
Element Lagrange(int degree, Shape shape = {}, NodeSpacing spacing = NodeSpacing::lobatto);

/// The same without continuity between cells, from degree 0.
Element DG(int degree, Shape shape = {}, NodeSpacing spacing = NodeSpacing::lobatto);

/// For an extruded mesh: one Lagrange or DG element on the base, which gives the shape too, times a scalar one along
/// the columns.
Element TensorProductElement(const Element& horizontal, const Element& vertical);

/// Values at the points of the quadrature rule of a degree, such as a material's history. An integral that holds them
/// uses that rule.
Element Quadrature(int degree, Shape shape = {});

/// One value for the whole mesh, such as a Lagrange multiplier.
Element Real(Shape shape = {});

constexpr int max_vector_element_degree = 8;

/// Vectors whose normal components are continuous, after Raviart and Thomas and after Brezzi, Douglas and Marini; and
/// Nedelec's of the first kind, whose tangential components are. They need simplices. The lowest degree of each is 1.
Element RT(int degree);
Element BDM(int degree);
Element N1curl(int degree);

/// Any of those but a product.
Element element_of_family(Family family, int degree, Shape shape = {}, NodeSpacing spacing = NodeSpacing::lobatto);

/// The mixed element with the fields of `a` and then those of `b`.
Element operator*(const Element& a, const Element& b);

std::string to_string(const Element& element);

}  // namespace weft
