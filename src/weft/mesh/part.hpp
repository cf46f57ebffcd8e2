#pragma once

#include <weft/base/buffer.hpp>
#include <weft/mesh/cell_shape.hpp>
#include <weft/mesh/mesh.hpp>

#include <cstdint>
#include <span>
#include <vector>

namespace weft::meshing {

/// Leaves four bits of a 32-bit word for the number of an entity within its cell.
constexpr std::int64_t max_cells_per_rank = std::int64_t{1} << 28;

/// Says that a cell, or one of its facets, is in a group. An interior facet is marked from both sides.
struct Mark {
  static constexpr int whole_cell = -1;
  std::int32_t cell;
  int group;
  int facet = whole_cell;
};

struct Labels {
  std::vector<GroupLabel> cells, facets;
};

/// From the shift of one copy of a vertex to that of the next, along each period.
constexpr std::array<std::int64_t, 3> shift_steps{1, 1 << 10, 1 << 20};

/// A fingerprint that tells apart entities with the same vertices, given their numbers and shifts in any order.
std::uint64_t winding_of(std::span<const std::int64_t> numbers, std::span<const std::int64_t> shifts);

/// The cells of one type as the algorithms see them, whoever stores them.
struct CellRows {
  CellRows(CellType cell_type, std::span<const std::int32_t> cell_vertices,
           std::span<const std::int64_t> cell_shifts = {})
      : type(cell_type),
        arity(vertex_count(cell_type)),
        is_sorted(is_simplex(cell_type)),
        vertices(cell_vertices),
        shifts(cell_shifts) {}

  std::int32_t size() const { return static_cast<std::int32_t>(vertices.size() / arity); }
  std::span<const std::int32_t> operator[](std::size_t cell) const { return vertices.subspan(cell * arity, arity); }

  /// The least symmetry of one of a cell's entities, given the input numbers of the vertices.
  int orientation(std::size_t cell, int dim, int local, std::span<const std::int64_t> numbers) const;

  std::int64_t shift(std::size_t cell, int corner) const { return shifts[cell * arity + corner]; }

  /// The one among some corners of a cell whose vertex has the lowest input number.
  int lowest_corner(std::size_t cell, std::span<const int> corners, std::span<const std::int64_t> numbers) const;

  /// The winding_of() the entity with some corners of a cell, or 0 without shifts.
  std::uint64_t winding(std::size_t cell, std::span<const int> corners, std::span<const std::int64_t> numbers) const;

  CellType type;
  int arity;
  bool is_sorted;
  std::span<const std::int32_t> vertices;
  std::span<const std::int64_t> shifts;  ///< as in a CellArray
};

struct Topology {
  int dimension() const { return weft::dimension(blocks.front().type); }

  std::vector<CellRows> blocks;
  std::span<const std::int64_t> vertex_numbers;
  bool has_shifts = false;
};

/// Some cells of a mesh with exactly the vertices that they touch, in no particular order and without owners.
/// All ranks have the same block types and labels.
struct Part {
  struct Block {
    CellRows rows() const { return {type, vertices, shifts}; }

    CellType type;
    std::vector<std::int32_t> vertices;  ///< local indices; each row is in its least order
    std::vector<std::int64_t> numbers;
    std::vector<Mark> marks;
    std::vector<double> points;        ///< as in a CellArray
    std::vector<std::int64_t> shifts;  ///< likewise
  };

  Topology topology() const {
    Topology result{.vertex_numbers = vertex_numbers, .has_shifts = has_shifts};
    for (const Block& block : blocks) result.blocks.push_back(block.rows());
    return result;
  }
  std::int64_t cell_count() const {
    std::int64_t count = 0;
    for (const Block& block : blocks) count += std::ssize(block.numbers);
    return count;
  }

  bool has_points() const { return geometry_degree > 1 || is_periodic; }
  int point_width(const Block& block) const;  ///< how many of `points` each cell has
  int shift_width(const Block& block) const { return has_shifts ? vertex_count(block.type) : 0; }
  CellShapes shapes(std::size_t block) const;

  int geometric_dimension = 0;
  int geometry_degree = 1;
  bool is_periodic = false;
  bool has_shifts = false;
  std::vector<double> coordinates;  ///< none if the cells have points
  std::vector<std::int64_t> vertex_numbers;
  std::vector<Block> blocks;
  Labels labels;
};

/// Throws if a rank would hold too many cells. Collective.
void check_cell_limit(std::int64_t local_cells);

/// The rows of `values`, each `width` long, that `rows` lists.
template <class T>
std::vector<T> take_rows(const std::vector<T>& values, std::size_t width, std::span<const std::int32_t> rows) {
  auto taken = large_vector<T>(rows.size() * width);
  T* next = taken.data();
  for (const std::int32_t row : rows) {
    for (std::size_t i = 0; i < width; ++i) *next++ = values[row * width + i];
  }
  return taken;
}

/// The position of each value in a permutation.
std::vector<std::int32_t> inverse(std::span<const std::int32_t> permutation);

}  // namespace weft::meshing
