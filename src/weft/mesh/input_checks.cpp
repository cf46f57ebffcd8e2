#include <weft/mesh/input_checks.hpp>

#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>
#include <weft/mesh/matching.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <ranges>
#include <utility>

namespace weft::meshing {
namespace {

void check_numbers(std::span<const std::int64_t> numbers, std::size_t rows, std::string_view owner) {
  if (numbers.size() != rows) fail("{} {} numbers are given where {} are needed", numbers.size(), owner, rows);
  if (rows > std::numeric_limits<std::int32_t>::max()) fail("{} {} numbers are too many for one rank", rows, owner);
  const auto negative = std::ranges::find_if(numbers, [](std::int64_t number) { return number < 0; });
  if (negative != numbers.end()) fail("the {} number {} is negative", owner, *negative);
}

void check_dimension(int dim) {
  if (dim < 1 || dim > 3) fail("the geometric dimension of a mesh must be 1, 2 or 3, not {}", dim);
}

void check_points(const MeshArrays& arrays, const CellArray& cells) {
  if (!arrays.has_points()) {
    if (!cells.points.empty()) fail("only curved or joined cells have points; give their geometry_degree");
    return;
  }
  if (cells.numbers.empty() && cells.points.empty()) return;
  check_dimension(arrays.geometric_dimension);
  check_numbers(cells.vertices, cells.vertices.size(), "vertex");
  const std::size_t nodes = GeometryElement::get(cells.type, arrays.geometry_degree).node_count(),
                    width = nodes * arrays.geometric_dimension;
  if (cells.points.size() != cells.numbers.size() * width) {
    fail("{} {} cells of degree {} need {} points of {} coordinates each, but have {} numbers in all",
         cells.numbers.size(), name(cells.type), arrays.geometry_degree, nodes, arrays.geometric_dimension,
         cells.points.size());
  }
  const auto wrong = std::ranges::find_if_not(cells.points, [](double x) { return std::isfinite(x); });
  if (wrong != cells.points.end())
    fail("cell {} has the coordinate {}, which is not finite", cells.numbers[(wrong - cells.points.begin()) / width],
         *wrong);
}

void check_vertices(const MeshArrays& arrays) {
  if (arrays.has_points() && !arrays.coordinates.empty())
    fail("curved or joined cells have points, in place of the mesh's coordinates");
  if (arrays.has_points() || (arrays.coordinates.empty() && arrays.vertex_numbers.empty())) return;
  const int dim = arrays.geometric_dimension;
  check_dimension(dim);
  if (arrays.coordinates.size() % dim != 0)
    fail("{} coordinates do not make points of {} each", arrays.coordinates.size(), dim);
  check_numbers(arrays.vertex_numbers, arrays.coordinates.size() / dim, "vertex");
  for (std::size_t i = 0; i < arrays.coordinates.size(); ++i) {
    if (std::isfinite(arrays.coordinates[i])) continue;
    fail("vertex {} has {} = {}, which is not finite", arrays.vertex_numbers[i / dim], "xyz"[i % dim],
         arrays.coordinates[i]);
  }
}

std::string vertices_of(const Topology& topology, const Incidence& cell) {
  const auto number = [&](std::int32_t vertex) { return topology.vertex_numbers[vertex]; };
  return fmt::to_string(fmt::join(topology.blocks[cell.block][cell.cell] | std::views::transform(number), ", "));
}

void check_volumes(const Part& part) {
  const Topology topology = part.topology();
  for (int block = 0; block < std::ssize(part.blocks); ++block) {
    const CellShapes shapes = part.shapes(block);
    for (std::int32_t cell = 0, cells = shapes.size(); cell < cells; ++cell) {
      const Handedness handedness = CellShape(shapes, cell).handedness();
      const std::int64_t number = part.blocks[block].numbers[cell];
      if (handedness == Handedness::tangled) {
        fail("cell {} is tangled: the Jacobian of the {} with vertices {} changes its sign", number,
             name(shapes.element().type()), vertices_of(topology, {block, cell, 0}));
      }
      if (handedness == Handedness::degenerate) {
        fail("cell {} is degenerate: its vertices {} span no {}", number, vertices_of(topology, {block, cell, 0}),
             std::array{"length", "area", "volume"}[topology.dimension() - 1]);
      }
    }
  }
}

void check_local_twins(const Part& part) {
  const Topology topology = part.topology();
  const LocalEntities distinct = identify_entities(topology, topology.dimension());
  if (distinct.count == part.cell_count()) return;
  std::vector<std::int64_t> first_number(distinct.count, -1);
  for (int block = 0; block < std::ssize(part.blocks); ++block) {
    for (std::int32_t cell = 0; cell < topology.blocks[block].size(); ++cell) {
      const std::int64_t number = part.blocks[block].numbers[cell];
      const std::int64_t twin = std::exchange(first_number[distinct.of_cells[block][cell]], number);
      if (twin >= 0)
        fail("cells {} and {} have the same vertices {}", twin, number, vertices_of(topology, {block, cell, 0}));
    }
  }
}

void check_remote_twins(const Part& part) {
  const Topology topology = part.topology();
  const auto cells =
      incidences_among(topology, topology.dimension(), std::vector<std::uint8_t>(part.vertex_numbers.size(), 1));
  const std::vector<Match> matches = match(topology, topology.dimension(), cells);
  world().fail_together([&] {
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (matches[i].claims == 1) continue;
      fail("cell {} and another have the same vertices {}", part.blocks[cells[i].block].numbers[cells[i].cell],
           vertices_of(topology, cells[i]));
    }
  });
}

}  // namespace

void check_arrays(const MeshArrays& arrays) {
  check_vertices(arrays);
  for (const CellArray& cells : arrays.cells) {
    const int arity = vertex_count(cells.type);
    if (cells.vertices.size() % arity != 0) {
      fail("{} vertices do not make {} cells of {} each", cells.vertices.size(), name(cells.type), arity);
    }
    check_numbers(cells.numbers, cells.vertices.size() / arity, "cell");
    check_points(arrays, cells);
  }
  for (const TaggedFacets& group : arrays.facet_groups) {
    for (const auto* list : {&group.vertices, &group.quadrilaterals}) check_numbers(*list, list->size(), "vertex");
  }
}

void check_shifts(const MeshArrays& arrays) {
  if (arrays.has_shifts && !arrays.is_joined) fail("only a joined mesh can have shifts");
  const auto check = [&](const std::vector<std::int64_t>& shifts, const std::vector<std::int64_t>& vertices) {
    if (const std::size_t needed = arrays.has_shifts ? vertices.size() : 0; shifts.size() != needed)
      fail("{} shifts are given where {} are needed, as has_shifts is {}", shifts.size(), needed, arrays.has_shifts);
    for (const std::int64_t shift : shifts) {
      if (!std::in_range<std::int32_t>(shift)) fail("the shift {} is too large", shift);
    }
  };
  for (const CellArray& cells : arrays.cells) check(cells.shifts, cells.vertices);
  for (const TaggedFacets& group : arrays.facet_groups) {
    check(group.vertex_shifts, group.vertices);
    check(group.quadrilateral_shifts, group.quadrilaterals);
  }
}

void check_cell_type(CellType type, int geometric_dimension) {
  if (dimension(type) > geometric_dimension) {
    fail("{} cells need {} coordinates per vertex, not {}", name(type), dimension(type), geometric_dimension);
  }
  if (type == CellType::point) fail("the cells of a mesh cannot be points");
}

void check_cells(const Part& part, bool scattered) {
  world().fail_together([&] {
    check_volumes(part);
    check_local_twins(part);
  });
  if (scattered) check_remote_twins(part);
}

}  // namespace weft::meshing
