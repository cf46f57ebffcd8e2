#include <weft/mesh/part_arrays.hpp>

#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>
#include <weft/base/log.hpp>
#include <weft/mesh/number_index.hpp>
#include <weft/mesh/points.hpp>

#include <algorithm>
#include <functional>
#include <limits>

namespace weft::meshing {
namespace {

Part::Block index_cells(CellArray cells, const NumberIndex& vertices) {
  Part::Block block{.type = cells.type,
                    .vertices = large_vector<std::int32_t>(cells.vertices.size()),
                    .numbers = std::move(cells.numbers),
                    .points = std::move(cells.points),
                    .shifts = std::move(cells.shifts)};
  const int arity = vertex_count(cells.type);
  const bool can_sort = is_simplex(cells.type) && block.points.empty();
  for (std::size_t cell = 0; cell < block.numbers.size(); ++cell) {
    const auto row = std::span(block.vertices).subspan(cell * arity, arity);
    for (int i = 0; i < arity; ++i) {
      const std::int64_t number = cells.vertices[cell * arity + i];
      const std::int32_t vertex = row[i] = vertices.find(number);
      if (vertex == NumberIndex::absent)
        fail("cell {} has vertex {}, which does not exist", block.numbers[cell], number);
      if (std::ranges::count(row.first(i), vertex) > 0)
        fail("cell {} has vertex {} twice", block.numbers[cell], number);
      for (int j = i; can_sort && j > 0; --j)
        std::tie(row[j - 1], row[j]) = std::pair(std::min(row[j - 1], row[j]), std::max(row[j - 1], row[j]));
    }
  }
  return block;
}

/// What a symmetry of a cell does.
struct Turn {
  Turn(const GeometryElement& element, int symmetry)
      : vertices(symmetries(element.type())[symmetry]), new_facets(facet_count(element.type())) {
    const CellType type = element.type();
    const Embedding map(type, element.dimension(), 0, symmetry);
    nodes = map.find(element.nodes(), element.nodes());
    std::vector<Point> centres(new_facets.size());
    for (int facet = 0; Point & centre : centres) {
      centre = Embedding(type, element.dimension() - 1, facet)(reference_centre(facet_type(type, facet)));
      ++facet;
    }
    for (int facet = 0; const int old : map.find(centres, centres)) new_facets[old] = facet++;
  }

  std::vector<int> vertices, nodes;  ///< the old one in each place
  std::vector<int> new_facets;
};

template <class T>
void permute(T* row, const std::vector<int>& old_places, int width) {
  std::array<T, std::size_t{3} * max_geometry_nodes> old;
  std::copy_n(row, old_places.size() * width, old.begin());
  for (const int place : old_places) row = std::copy_n(&old[place * width], width, row);
}

void drop_unused_vertices(Part& part) {
  std::vector<std::uint8_t> used(part.vertex_numbers.size());
  for (const Part::Block& block : part.blocks) {
    for (const std::int32_t vertex : block.vertices) used[vertex] = 1;
  }
  const std::int64_t count = world().sum<std::int64_t>(std::ranges::count(used, 0));
  if (count == 0) return;

  std::vector<std::int32_t> kept, new_index;
  std::int64_t lowest = std::numeric_limits<std::int64_t>::max();
  for (std::int32_t vertex = 0; vertex < std::ssize(used); ++vertex) {
    new_index.push_back(static_cast<std::int32_t>(kept.size()));
    if (used[vertex] != 0) {
      kept.push_back(vertex);
    } else {
      lowest = std::min(lowest, part.vertex_numbers[vertex]);
    }
  }
  lowest = world().min(lowest);
  warn(count == 1
           ? fmt::format("vertex {} is in no cell of the mesh, and is left out", lowest)
           : fmt::format("vertex {} and {} more are in no cell of the mesh, and are left out", lowest, count - 1));
  part.vertex_numbers = take_rows(part.vertex_numbers, 1, kept);
  part.coordinates = take_rows(part.coordinates, part.geometric_dimension, kept);
  for (Part::Block& block : part.blocks) block.vertices = take_rows(new_index, 1, block.vertices);
}

}  // namespace

void orient_cells(const Part& part, Part::Block& block) {
  const GeometryElement& element = GeometryElement::get(block.type, part.geometry_degree);
  std::vector<std::optional<Turn>> turns(symmetries(block.type).size());
  const CellRows rows = block.rows();
  const std::size_t width = part.point_width(block);
  std::vector<std::uint8_t> chosen(rows.size());
  for (std::size_t cell = 0; cell < chosen.size(); ++cell) {
    chosen[cell] = rows.orientation(cell, element.dimension(), 0, part.vertex_numbers);
    if (chosen[cell] == 0) continue;
    std::optional<Turn>& turn = turns[chosen[cell]];
    if (!turn) turn.emplace(element, chosen[cell]);
    permute(&block.vertices[cell * rows.arity], turn->vertices, 1);
    if (part.has_shifts) permute(&block.shifts[cell * rows.arity], turn->vertices, 1);
    if (width > 0) permute(&block.points[cell * width], turn->nodes, part.geometric_dimension);
  }
  for (Mark& mark : block.marks) {
    if (mark.facet != Mark::whole_cell && chosen[mark.cell] != 0)
      mark.facet = turns[chosen[mark.cell]]->new_facets[mark.facet];
  }
}

void sort_vertices(MeshArrays& arrays) {
  std::vector<std::int64_t>& numbers = arrays.vertex_numbers;
  if (std::ranges::adjacent_find(numbers, std::greater_equal()) == numbers.end()) return;
  std::vector<std::pair<std::int64_t, std::int32_t>> sorted(numbers.size());
  for (std::int32_t row = 0; row < std::ssize(numbers); ++row) sorted[row] = {numbers[row], row};
  std::ranges::sort(sorted);

  const Points points{arrays.geometric_dimension, arrays.coordinates};
  std::vector<std::int32_t> rows;
  for (const auto& [number, row] : sorted) {
    if (rows.empty() || numbers[rows.back()] != number) rows.push_back(row);
    if (points[rows.back()] != points[row]) fail("two different points have the vertex number {}", number);
  }
  arrays.coordinates = take_rows(arrays.coordinates, arrays.geometric_dimension, rows);
  numbers = take_rows(numbers, 1, rows);
}

std::vector<std::int64_t> used_vertices(const MeshArrays& arrays) {
  std::vector<std::int64_t> used;
  for (const CellArray& cells : arrays.cells) used.insert(used.end(), cells.vertices.begin(), cells.vertices.end());
  sort_unique(used);
  return used;
}

Part to_part(MeshArrays arrays) {
  Part part{.geometric_dimension = arrays.geometric_dimension,
            .geometry_degree = arrays.geometry_degree,
            .is_periodic = arrays.is_joined,
            .has_shifts = arrays.has_shifts};
  if (arrays.has_points()) arrays.vertex_numbers = used_vertices(arrays);
  world().fail_together([&] {
    sort_vertices(arrays);
    const NumberIndex vertices(arrays.vertex_numbers);
    for (CellArray& cells : arrays.cells) part.blocks.push_back(index_cells(std::move(cells), vertices));
  });
  check_cell_limit(part.cell_count());
  part.coordinates = std::move(arrays.coordinates);
  part.vertex_numbers = std::move(arrays.vertex_numbers);
  drop_unused_vertices(part);
  for (Part::Block& block : part.blocks) {
    if (!is_simplex(block.type) || part.has_points()) orient_cells(part, block);
  }
  return part;
}

}  // namespace weft::meshing
