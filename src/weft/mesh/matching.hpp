#pragma once

#include <weft/mesh/part.hpp>

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace weft::meshing {

/// The input numbers of an entity's vertices in increasing order, then no_vertex. With its winding, they identify it on
/// all ranks.
using EntityKey = std::array<std::int64_t, 4>;
constexpr std::int64_t no_vertex = -1;
constexpr EntityKey blank_key{no_vertex, no_vertex, no_vertex, no_vertex};

/// The vertex numbers, for a message.
std::string describe(const EntityKey& key);

/// An entity as one of its cells sees it.
struct Incidence {
  int block;
  std::int32_t cell;
  int local;
};

/// The vertices that tell the entity with some corners of a cell's row from all others, by increasing input number and
/// then no_vertex: all of them, or for a hexahedron or prism the first and its neighbours.
inline std::array<std::int32_t, 4> key_vertices(const CellRows& rows, std::span<const std::int32_t> row,
                                                std::span<const int> corners, std::span<const std::int64_t> numbers) {
  if (corners.size() > 4) corners = axis_vertices(rows.type);
  std::array<std::int32_t, 4> key{no_vertex, no_vertex, no_vertex, no_vertex};
  for (std::size_t i = 0; i < corners.size(); ++i) {
    key[i] = row[corners[i]];
    for (std::size_t j = i; !rows.is_sorted && j > 0 && numbers[key[j]] < numbers[key[j - 1]]; --j)
      std::swap(key[j], key[j - 1]);
  }
  return key;
}

EntityKey entity_key(const Topology& topology, int dim, const Incidence& incidence);

std::uint64_t entity_winding(const Topology& topology, int dim, const Incidence& incidence);

/// The incidences of entities of dimension `dim` whose vertices are all flagged.
std::vector<Incidence> incidences_among(const Topology& topology, int dim, std::span<const std::uint8_t> flagged);

struct Claim {
  EntityKey key;
  std::int32_t index;  ///< what the claimant calls the entity
  bool preferred = false;
  std::uint64_t variant = 0;  ///< keeps claims with one key apart
};

/// The claim on an incidence's entity. Those on one entity with different `kind`s do not meet.
Claim claim_on(const Topology& topology, int dim, const Incidence& incidence, std::int32_t index, int kind = 0);

struct Match {
  std::int32_t claims;  ///< with this key and variant, on all ranks
  op2::Owner winner;    ///< a preferred claim if there is one, and otherwise any with equal chance
};

/// Brings equal keys from all ranks together, and returns the outcome for each claim. Collective.
std::vector<Match> match(const std::vector<Claim>& claims);

/// The same for incidences, each of which claims its entity with its position in the list. Collective.
std::vector<Match> match(const Topology& topology, int dim, std::span<const Incidence> incidences);

/// Numbers for the entities of one dimension on this rank alone.
struct LocalEntities {
  std::int32_t count = 0;
  std::vector<std::vector<std::int32_t>> of_cells;  ///< per block, with shape (cells, entities of a cell)
};

LocalEntities identify_entities(const Topology& topology, int dim);

}  // namespace weft::meshing
