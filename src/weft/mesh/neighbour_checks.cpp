#include <weft/mesh/neighbour_checks.hpp>

#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>
#include <weft/mesh/boundary.hpp>
#include <weft/mesh/node_numbering.hpp>

namespace weft::meshing {
namespace {

/// For each facet and each of its orientations, whether the reference cell lies in front of it.
std::vector<std::vector<bool>> reference_sides(CellType cell) {
  const int dim = dimension(cell) - 1;
  std::vector<std::vector<bool>> sides(facet_count(cell));
  for (int facet = 0; facet < std::ssize(sides); ++facet) {
    for (int symmetry = 0; symmetry < orientation_count(cell, dim, facet); ++symmetry) {
      const Embedding map(cell, dim, facet, symmetry);
      const Point normal = cross(dim > 0 ? map.axis(0) : Point{0, 1, 0}, dim > 1 ? map.axis(1) : Point{0, 0, 1});
      sides[facet].push_back(dot(normal, facet_distances(cell)[facet].gradient) > 0);
    }
  }
  return sides;
}

/// A bit for each facet that each cell of a block lies in front of.
std::vector<std::uint8_t> cell_sides(const Part& part, std::size_t block) {
  const CellShapes shapes = part.shapes(block);
  const CellRows rows = part.blocks[block].rows();
  const auto reference = reference_sides(rows.type);
  const int dim = dimension(rows.type) - 1;
  std::vector<std::uint8_t> sides(rows.size());
  for (std::int32_t cell = 0; cell < std::ssize(sides); ++cell) {
    const bool is_right_handed = CellShape(shapes, cell).central_frame().determinant > 0;
    for (int facet = 0; facet < std::ssize(reference); ++facet) {
      const int orientation = rows.is_sorted ? 0 : rows.orientation(cell, dim, facet, part.vertex_numbers);
      sides[cell] |= (reference[facet][orientation] == is_right_handed ? 1 : 0) << facet;
    }
  }
  return sides;
}

}  // namespace

void check_neighbours(const Part& part) {
  const Topology topology = part.topology();
  const int dim = topology.dimension() - 1;
  if (topology.dimension() < part.geometric_dimension) return;
  std::vector<std::vector<std::uint8_t>> in_front(part.blocks.size());
  for (std::size_t block = 0; block < in_front.size(); ++block) in_front[block] = cell_sides(part, block);

  const std::vector<Incidence> sides = incidences_among(topology, dim, unbalanced_vertices(topology, in_front));
  std::vector<Claim> claims;
  for (std::int32_t i = 0; i < std::ssize(sides); ++i) {
    const int side = in_front[sides[i].block][sides[i].cell] >> sides[i].local & 1;
    claims.push_back(claim_on(topology, dim, sides[i], i, side));
  }
  // Each half of a quadrilateral claims both sides of its triangle.
  for (std::size_t i = 0; i < sides.size() && part.blocks.size() > 1; ++i) {
    for (int left_out = 0; left_out < 4 && claims[i].key[3] != no_vertex; ++left_out) {
      const CellRows& rows = topology.blocks[sides[i].block];
      std::array<int, 3> corners{};
      std::ranges::remove_copy(entity_vertices(rows.type, dim)[sides[i].local], corners.begin(),
                               claims[i].key[left_out],
                               [&](int corner) { return part.vertex_numbers[rows[sides[i].cell][corner]]; });
      const std::uint64_t winding = rows.winding(sides[i].cell, corners, part.vertex_numbers);
      for (const std::uint64_t variant : {winding, winding + 1}) {
        Claim half{.key = claims[i].key, .index = claims[i].index, .variant = variant};
        *std::shift_left(half.key.begin() + left_out, half.key.end(), 1) = no_vertex;
        claims.push_back(half);
      }
    }
  }
  const std::vector<Match> matches = match(claims);
  world().fail_together([&] {
    for (std::size_t i = 0; i < sides.size(); ++i) {
      if (matches[i].claims == 1) continue;
      const auto number = [&](std::size_t k) {
        const Incidence& side = sides[claims[k].index];
        return part.blocks[side.block].numbers[side.cell];
      };
      std::size_t other = claims.size() - 1;
      while (other > i && (claims[other].key != claims[i].key || claims[other].variant != claims[i].variant)) --other;
      if (other >= sides.size()) {
        fail(
            "the triangle with vertices {} of cell {} meets half a quadrilateral of cell {}, but cells must share "
            "whole faces",
            describe(claims[i].key), number(i), number(other));
      }
      fail("the mesh is tangled: cells {} and {} lie on the same side of the facet with vertices {}, so they overlap",
           number(i), number(other), describe(claims[i].key));
    }
  });
}

}  // namespace weft::meshing
