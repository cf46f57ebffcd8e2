#pragma once

#include <weft/mesh/mesh_arrays.hpp>

#include <optional>
#include <span>
#include <string_view>

namespace weft::reading {

/// A kind of element in a mesh file. Its nodes start with its corners, in the order of CellType.
struct ElementType {
  std::string_view shape_name() const { return shape ? weft::name(*shape) : "pyramid"; }
  std::string name() const;

  std::optional<CellType> shape;  ///< none for a pyramid, which no mesh can hold
  int degree;
  int nodes;
  std::string label;  ///< what its format calls it

  /// Where the nodes after the corners lie on the reference cell: a word for each, whose digits are its coordinates
  /// times the degree. Words beyond the number of nodes do not count.
  std::string_view places;

  int dimension = shape ? weft::dimension(*shape) : 3;
  int corners = shape ? vertex_count(*shape) : 5;
};

/// The elements of one type.
struct Block {
  std::span<const std::int64_t> corners(std::size_t row) const {
    return std::span(nodes).subspan(row * type->nodes, type->corners);
  }

  /// The corners in increasing order, which tell an element from others however it is listed.
  using Key = std::array<std::int64_t, 8>;
  Key key(std::size_t row) const;

  const ElementType* type;
  std::vector<std::int64_t> nodes;  ///< shape (elements, type->nodes)
  std::vector<std::int64_t> numbers;
};

/// Adds some rows of a block to a group, by their corners.
void add_facets(TaggedFacets& group, const Block& block, std::span<const std::int64_t> rows);

}  // namespace weft::reading
