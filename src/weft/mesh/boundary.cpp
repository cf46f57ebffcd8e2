#include <weft/mesh/boundary.hpp>

#include <weft/base/fail.hpp>
#include <weft/mesh/routing.hpp>

#include <algorithm>

namespace weft::meshing {
namespace {

/// Flags the vertices of facets that only one local cell has. Each side adds a 64-bit fingerprint of its facet to its
/// vertices by exclusive or, so the two sides of any other facet cancel.
std::vector<std::uint8_t> border_vertices(const Topology& topology) {
  auto residues = large_vector<std::uint64_t>(topology.vertex_numbers.size());
  for (const CellRows& rows : topology.blocks) {
    for (std::int32_t cell = 0, cells = rows.size(); cell < cells; ++cell) {
      // A facet of a simplex has all the vertices but one.
      const auto row = rows[cell];
      std::array<std::uint64_t, 4> prints{};
      std::uint64_t sum = 0, all = 0;
      for (int i = 0; i < rows.arity; ++i) sum += prints[i] = scramble(row[i] + 1);
      for (int i = 0; i < rows.arity; ++i) all ^= prints[i] = scramble(sum - prints[i]);
      for (int i = 0; i < rows.arity; ++i) residues[row[i]] ^= all ^ prints[i];
    }
  }
  std::vector<std::uint8_t> flagged(residues.size());
  std::ranges::transform(residues, flagged.begin(), [](std::uint64_t residue) { return residue != 0; });
  return flagged;
}

}  // namespace

std::vector<Incidence> one_sided(const Topology& topology, std::span<const Incidence> sides) {
  const int dim = topology.dimension() - 1;
  const std::vector<Match> matches = match(topology, dim, sides);
  std::vector<Incidence> alone;
  world().fail_together([&] {
    for (std::size_t i = 0; i < sides.size(); ++i) {
      if (matches[i].claims == 1) alone.push_back(sides[i]);
      if (matches[i].claims > 2) {
        fail("the facet with vertices {} belongs to {} cells, so cells of the mesh overlap",
             describe(entity_key(topology, dim, sides[i])), matches[i].claims);
      }
    }
  });
  return alone;
}

std::vector<Incidence> exterior_sides(const Topology& topology) {
  return one_sided(topology, incidences_among(topology, topology.dimension() - 1, border_vertices(topology)));
}

}  // namespace weft::meshing
