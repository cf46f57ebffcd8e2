#include <weft/mesh/matching.hpp>

#include <weft/mesh/routing.hpp>

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <map>

namespace weft::meshing {
namespace {

std::vector<Match> judge(const AdjacencyList<Claim>& by_rank) {
  struct Entry {
    Claim claim;
    std::int32_t rank, position;
  };
  std::vector<Entry> entries;
  entries.reserve(by_rank.values.size());
  for (int rank = 0; rank < std::ssize(by_rank); ++rank) {
    for (const Claim& claim : by_rank[rank])
      entries.push_back({claim, rank, static_cast<std::int32_t>(entries.size())});
  }
  const auto subject = [](const Entry& entry) { return std::tie(entry.claim.key, entry.claim.variant); };
  std::ranges::sort(entries, {}, subject);

  std::vector<Match> matches(entries.size());
  for (auto first = entries.begin(); first != entries.end();) {
    const EntityKey& key = first->claim.key;
    const auto last =
        std::find_if(first, entries.end(), [&](const Entry& entry) { return subject(entry) != subject(*first); });
    auto winner = std::find_if(first, last, [](const Entry& entry) { return entry.claim.preferred; });
    if (winner == last)
      winner = first + static_cast<std::int32_t>(scramble(scramble(key[0]) + key[1]) % (last - first));
    const Match outcome{static_cast<std::int32_t>(last - first), {winner->rank, winner->claim.index}};
    for (; first != last; ++first) matches[first->position] = outcome;
  }
  return matches;
}

/// Numbers the entities that start at one vertex, then those of the next. The table stays in the fastest cache, and
/// needs no clearing because older numbers count as free slots.
class EntityTable {
 public:
  void start_vertex(std::size_t incidences) {
    const std::size_t size = std::bit_ceil(4 * incidences);
    if (slots_.size() < size) slots_.resize(size);
    mask_ = size - 1;
    first_ = count_;
  }

  std::int32_t number(std::uint64_t pair, std::int32_t last) {
    for (std::size_t probe = scramble(pair + std::uint64_t{0x9e3779b1} * last);; ++probe) {
      Slot& slot = slots_[probe & mask_];
      if (slot.number < first_) slot = {pair, last, count_++};
      if (slot.pair == pair && slot.last == last) return slot.number;
    }
  }

  std::int32_t count() const { return count_; }

 private:
  struct Slot {
    std::uint64_t pair = 0;  // the second and third vertex
    std::int32_t last = 0;   // the fourth
    std::int32_t number = -1;
  };
  std::vector<Slot> slots_;
  std::size_t mask_ = 0;
  std::int32_t first_ = 0, count_ = 0;
};

constexpr int local_bits = 4;

/// Each incidence as its cell, counted through all blocks, followed by `local_bits` for its number there.
AdjacencyList<std::uint32_t> incidences_by_first_vertex(const Topology& topology, int dim) {
  return bucket<std::uint32_t>(topology.vertex_numbers.size(), [&](auto add) {
    std::uint32_t code = 0;
    for (const CellRows& rows : topology.blocks) {
      const auto& entities = entity_vertices(rows.type, dim);
      for (std::int32_t cell = 0, cells = rows.size(); cell < cells; ++cell, code += 1 << local_bits) {
        for (std::uint32_t local = 0; local < entities.size(); ++local)
          add(rows.is_sorted ? rows[cell][entities[local][0]]
                             : key_vertices(rows, rows[cell], entities[local], topology.vertex_numbers)[0],
              code + local);
      }
    }
  });
}

void split_by_winding(const Topology& topology, int dim, LocalEntities& entities) {
  std::vector<std::optional<std::uint64_t>> first_windings(entities.count);  // these keep their numbers
  std::map<std::pair<std::int32_t, std::uint64_t>, std::int32_t> others;
  for (int block = 0; block < std::ssize(topology.blocks); ++block) {
    const auto arity = static_cast<int>(entity_vertices(topology.blocks[block].type, dim).size());
    auto entity = entities.of_cells[block].begin();
    for (std::int32_t cell = 0; cell < topology.blocks[block].size(); ++cell) {
      for (int local = 0; local < arity; ++local, ++entity) {
        const std::uint64_t winding = entity_winding(topology, dim, {block, cell, local});
        std::optional<std::uint64_t>& first = first_windings[*entity];
        if (!first) first = winding;
        if (first != winding)
          *entity = others.try_emplace({*entity, winding}, entities.count + others.size()).first->second;
      }
    }
  }
  entities.count += static_cast<std::int32_t>(others.size());
}

}  // namespace

std::string describe(const EntityKey& key) {
  return fmt::format("{}", fmt::join(key.begin(), std::ranges::find(key, no_vertex), ", "));
}

EntityKey entity_key(const Topology& topology, int dim, const Incidence& incidence) {
  const CellRows& rows = topology.blocks[incidence.block];
  const auto vertices = key_vertices(rows, rows[incidence.cell], entity_vertices(rows.type, dim)[incidence.local],
                                     topology.vertex_numbers);
  EntityKey key = blank_key;
  std::transform(vertices.begin(), std::ranges::find(vertices, no_vertex), key.begin(),
                 [&](std::int32_t vertex) { return topology.vertex_numbers[vertex]; });
  return key;
}

std::uint64_t entity_winding(const Topology& topology, int dim, const Incidence& incidence) {
  if (!topology.has_shifts) return 0;
  const CellRows& rows = topology.blocks[incidence.block];
  return rows.winding(incidence.cell, entity_vertices(rows.type, dim)[incidence.local], topology.vertex_numbers);
}

Claim claim_on(const Topology& topology, int dim, const Incidence& incidence, std::int32_t index, int kind) {
  return {.key = entity_key(topology, dim, incidence),
          .index = index,
          .variant = entity_winding(topology, dim, incidence) + kind};
}

std::vector<Incidence> incidences_among(const Topology& topology, int dim, std::span<const std::uint8_t> flagged) {
  std::vector<Incidence> found;
  for (int block = 0; block < std::ssize(topology.blocks); ++block) {
    const CellRows& rows = topology.blocks[block];
    const auto& entities = entity_vertices(rows.type, dim);
    for (std::int32_t cell = 0, cells = rows.size(); cell < cells; ++cell) {
      int count = 0;
      for (const std::int32_t vertex : rows[cell]) count += flagged[vertex];
      if (count <= dim) continue;
      for (int local = 0; local < std::ssize(entities); ++local) {
        const auto is_flagged = [&](int corner) { return flagged[rows[cell][corner]] != 0; };
        if (std::ranges::all_of(entities[local], is_flagged)) found.push_back({block, cell, local});
      }
    }
  }
  return found;
}

std::vector<Match> match(const std::vector<Claim>& claims) {
  return ask(claims, [](const Claim& claim) { return meeting_rank(claim.key[0]); }, judge);
}

std::vector<Match> match(const Topology& topology, int dim, std::span<const Incidence> incidences) {
  std::vector<Claim> claims(incidences.size());
  for (std::int32_t i = 0; i < std::ssize(claims); ++i) claims[i] = claim_on(topology, dim, incidences[i], i);
  return match(claims);
}

LocalEntities identify_entities(const Topology& topology, int dim) {
  LocalEntities result;
  std::vector<std::span<const std::vector<int>>> entities;
  std::vector<std::size_t> sizes;
  for (const CellRows& rows : topology.blocks) {
    entities.emplace_back(entity_vertices(rows.type, dim));
    sizes.push_back(rows.size());
    result.of_cells.push_back(large_vector<std::int32_t>(sizes.back() * entities.back().size()));
  }
  const auto incidences = incidences_by_first_vertex(topology, dim);
  EntityTable table;
  for (std::size_t vertex = 0; vertex < incidences.size(); ++vertex) {
    table.start_vertex(incidences[vertex].size());
    for (const std::uint32_t code : incidences[vertex]) {
      std::size_t block = 0, cell = code >> local_bits;
      while (cell >= sizes[block]) cell -= sizes[block++];
      const std::size_t local = code % (1 << local_bits);
      const CellRows& rows = topology.blocks[block];
      const auto key = key_vertices(rows, rows[cell], entities[block][local], topology.vertex_numbers);
      result.of_cells[block][cell * entities[block].size() + local] =
          table.number(static_cast<std::uint64_t>(key[1]) << 32 | static_cast<std::uint32_t>(key[2]), key[3]);
    }
  }
  result.count = table.count();
  if (topology.has_shifts) split_by_winding(topology, dim, result);
  return result;
}

}  // namespace weft::meshing
