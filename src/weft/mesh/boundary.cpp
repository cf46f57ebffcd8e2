#include <weft/mesh/boundary.hpp>

#include <weft/mesh/routing.hpp>

#include <algorithm>

namespace weft::meshing {

// Each side gives a 64-bit fingerprint of its facet to the facet's vertices, in a way that its opposite undoes.
std::vector<std::uint8_t> unbalanced_vertices(const Topology& topology,
                                              std::span<const std::vector<std::uint8_t>> in_front) {
  auto residues = large_vector<std::uint64_t>(topology.vertex_numbers.size());
  for (std::size_t block = 0; block < topology.blocks.size(); ++block) {
    const CellRows& rows = topology.blocks[block];
    const auto& facets = entity_vertices(rows.type, topology.dimension() - 1);
    for (std::int32_t cell = 0, cells = rows.size(); cell < cells; ++cell) {
      const auto row = rows[cell];
      std::array<std::uint64_t, 8> prints;
      for (int i = 0; i < rows.arity; ++i) prints[i] = scramble(row[i] + 1);
      for (std::size_t facet = 0; facet < facets.size(); ++facet) {
        std::uint64_t sum = topology.has_shifts ? rows.winding(cell, facets[facet], topology.vertex_numbers) : 0;
        for (const int corner : facets[facet]) sum += prints[corner];
        const std::uint64_t print = scramble(sum),
                            sign = in_front.empty() ? 0 : (in_front[block][cell] >> facet & 1) * 2 - 1;
        for (const int corner : facets[facet]) {
          std::uint64_t& residue = residues[row[corner]];
          residue = in_front.empty() ? residue ^ print : residue + sign * print;
        }
      }
    }
  }
  std::vector<std::uint8_t> flagged(residues.size());
  std::ranges::transform(residues, flagged.begin(), [](std::uint64_t residue) { return residue != 0; });
  return flagged;
}

std::vector<Incidence> one_sided(const Topology& topology, std::span<const Incidence> sides) {
  const int dim = topology.dimension() - 1;
  const std::vector<Match> matches = match(topology, dim, sides);
  std::vector<Incidence> alone;
  for (std::size_t i = 0; i < sides.size(); ++i) {
    if (matches[i].claims == 1) alone.push_back(sides[i]);
  }
  return alone;
}

std::vector<Incidence> exterior_sides(const Topology& topology, const op2::Halo& vertex_halo) {
  std::vector<std::uint8_t> flagged = unbalanced_vertices(topology);
  // Where the mesh branches, two sides may balance on this rank while another rank has a third.
  for (const op2::Halo::Side* shared : {&vertex_halo.ghosts, &vertex_halo.mirrors}) {
    for (const std::int32_t vertex : shared->elements.values) flagged[vertex] = 1;
  }
  return one_sided(topology, incidences_among(topology, topology.dimension() - 1, flagged));
}

}  // namespace weft::meshing
