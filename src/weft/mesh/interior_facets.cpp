// The members of Mesh that pair the cells on the two sides of each interior facet.
#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>
#include <weft/mesh/extruded_facets.hpp>
#include <weft/mesh/groups.hpp>
#include <weft/mesh/mesh_state.hpp>
#include <weft/mesh/number_index.hpp>
#include <weft/mesh/routing.hpp>

#include <algorithm>
#include <array>

namespace weft {
namespace {

struct FacetSide {
  std::int64_t cell_number = -1;
  op2::Owner cell{};
  std::int32_t block = 0;
  std::int16_t facet = 0, orientation = 0;
};
using FacetSides = std::array<FacetSide, 2>;

// For each owned facet of the mesh, its one or two cells on any rank, with the lower input number first.
std::vector<FacetSides> sides_of_facets(const Mesh& mesh) {
  const Entities& facets = mesh.entities(mesh.dimension() - 1);
  auto sides = large_vector<FacetSides>(facets.set.size_with_ghosts());
  std::optional<std::int64_t> third_cell;
  const auto add = [&](std::int32_t facet, const FacetSide& side) {
    auto& [first, second] = sides[facet];
    if (second.cell_number >= 0) third_cell = side.cell_number;
    (first.cell_number < 0 ? first : second) = side;
    if (second.cell_number >= 0 && second.cell_number < first.cell_number) std::swap(first, second);
  };
  for (std::int32_t block = 0, index = 0, rank = world().rank(); const op2::Map& from_cells : facets.from_cells) {
    const meshing::CellRows rows(mesh.blocks()[block].type, mesh.blocks()[block].vertices.values());
    const std::span<const std::int64_t> numbers = mesh.cell_numbers(block);
    for (std::int32_t cell = 0; cell < std::ssize(numbers); ++cell, ++index) {
      for (std::int16_t local = 0; const std::int32_t facet : from_cells.row(cell)) {
        const int orientation =
            rows.is_sorted ? 0 : rows.orientation(cell, mesh.dimension() - 1, local, mesh.vertex_numbers());
        add(facet, {numbers[cell], {rank, index}, block, local++, static_cast<std::int16_t>(orientation)});
      }
    }
    ++block;
  }
  const op2::Halo& halo = facets.set.halo();
  op2::Transfer transfer(halo.ghosts, halo.mirrors, reinterpret_cast<const std::byte*>(sides.data()),
                         sizeof(FacetSides));
  const auto* received = reinterpret_cast<const FacetSides*>(transfer.finish().data());
  for (const std::int32_t facet : halo.mirrors.elements.values) {
    for (const FacetSide& side : *received++) {
      if (side.cell_number >= 0) add(facet, side);
    }
  }
  world().fail_together([&] {
    if (third_cell)
      fail(
          "a facet of cell {} belongs to more than two cells, so the mesh branches or overlaps there, and the facet "
          "has no two sides",
          *third_cell);
  });
  sides.resize(facets.set.size());
  return sides;
}

int turned_side(CellType second) { return is_simplex(second) ? 0 : 1; }

// The symmetry by which one side lists a facet's vertices as the other side does by its first.
int symmetry_to_match(CellType shape, int own_orientation, int other_orientation) {
  const auto& all = meshing::symmetries(shape);
  const auto matches = [&](const std::vector<int>& symmetry) {
    return std::ranges::equal(all[own_orientation], all[other_orientation], {}, {},
                              [&](int corner) { return symmetry[corner]; });
  };
  return static_cast<int>(std::ranges::find_if(all, matches) - all.begin());
}

// Within a pair of blocks, facets go by their two local numbers and a symmetry.
constexpr int most_facets = 6, most_symmetries = 8, kinds_per_pairing = most_facets * most_facets * most_symmetries;

int kind_of(const Mesh& mesh, const FacetSides& sides) {
  const std::span<const CellBlock> blocks = mesh.blocks();
  const int turned = turned_side(blocks[sides[1].block].type);
  const FacetSide &own = sides[turned], &other = sides[1 - turned];
  const int symmetry =
      own.orientation == other.orientation
          ? 0
          : symmetry_to_match(facet_type(blocks[own.block].type, own.facet), own.orientation, other.orientation);
  const auto pairing = static_cast<int>(sides[0].block * blocks.size() + sides[1].block);
  return pairing * kinds_per_pairing + (sides[0].facet * most_facets + sides[1].facet) * most_symmetries + symmetry;
}

struct PairedCells {
  std::vector<InteriorFacets> pairings;
  std::vector<InteriorFacetGroup> groups;
};

// Both cells of each facet in turn, in a new set of this rank's cells and their neighbours.
std::pair<op2::Set, std::vector<std::int32_t>> index_both_cells(const Mesh& mesh, const std::vector<FacetSides>& sides,
                                                                std::span<const std::int32_t> facets) {
  std::int32_t owned = 0;
  for (const CellBlock& block : mesh.blocks()) owned += block.cells.size();
  std::vector<op2::Owner> ghosts;
  std::map<std::pair<int, std::int32_t>, std::int32_t> ghost_indices;
  std::vector<std::int32_t> rows;
  rows.reserve(2 * facets.size());
  for (const std::int32_t facet : facets) {
    for (const FacetSide& side : sides[facet]) {
      if (side.cell.rank == world().rank()) {
        rows.push_back(side.cell.index);
        continue;
      }
      const auto [known, is_new] = ghost_indices.try_emplace({side.cell.rank, side.cell.index}, owned + ghosts.size());
      if (is_new) ghosts.push_back(side.cell);
      rows.push_back(known->second);
    }
  }
  return {op2::Set(owned, std::move(ghosts), "cells and neighbours"), std::move(rows)};
}

PairedCells pair_cells(const Mesh& mesh) {
  const int blocks = static_cast<int>(mesh.blocks().size());
  const std::vector<FacetSides> sides = sides_of_facets(mesh);
  const auto by_kind = bucket<std::int32_t>(blocks * blocks * kinds_per_pairing, [&](auto add) {
    for (std::int32_t facet = 0; facet < std::ssize(sides); ++facet) {
      if (sides[facet][1].cell_number >= 0) add(kind_of(mesh, sides[facet]), facet);
    }
  });
  std::vector<int> kinds;
  for (int kind = 0; kind < std::ssize(by_kind); ++kind) {
    if (!by_kind[kind].empty()) kinds.push_back(kind);
  }
  meshing::sort_unique(kinds = meshing::join_lists(kinds));

  const auto [cells, rows] = index_both_cells(mesh, sides, by_kind.values);
  PairedCells paired;
  for (int latest = -1; const int kind : kinds) {
    const int pair = kind / kinds_per_pairing, facets = kind % kinds_per_pairing / most_symmetries;
    const std::int64_t first = by_kind.offsets[pair * kinds_per_pairing],
                       last = by_kind.offsets[(pair + 1) * kinds_per_pairing];
    if (std::exchange(latest, pair) != pair) {
      const op2::Set set(static_cast<std::int32_t>(last - first), "interior facets");
      paired.pairings.push_back(
          {{pair / blocks, pair % blocks},
           op2::Map(set, cells, 2, {rows.begin() + 2 * first, rows.begin() + 2 * last}, "facet cells"),
           turned_side(mesh.blocks()[pair % blocks].type)});
    }
    std::array<FacetView, 2> views{{{facets / most_facets}, {facets % most_facets}}};
    views[paired.pairings.back().turned_side].symmetry = kind % most_symmetries;
    std::vector<std::int32_t> members(by_kind[kind].size());
    std::iota(members.begin(), members.end(), by_kind.offsets[kind] - first);
    paired.groups.push_back({static_cast<int>(paired.pairings.size()) - 1, views, false,
                             op2::Subset(paired.pairings.back().cells.from(), std::move(members))});
  }
  return paired;
}

const PairedCells& paired_cells(const Mesh& mesh) {
  return mesh.cache().get<PairedCells>("", [&] { return pair_cells(mesh); });
}

// A bit for each facet that is in some groups, and then one for the cell itself, for each cell and neighbour.
constexpr int cell_bit = 8;

std::vector<std::int32_t> cell_flags(const Mesh& mesh, const std::optional<Tags>& tags,
                                     const std::optional<Tags>& plus_cells) {
  const std::vector<FacetGroup> tagged = tags ? mesh.facets(*tags) : std::vector<FacetGroup>();
  const std::vector<op2::Subset> chosen = plus_cells ? mesh.cells(*plus_cells) : std::vector<op2::Subset>();
  if (mesh.interior_facets().empty()) return {};
  const op2::Set& cells = mesh.interior_facets()[0].cells.to();
  std::vector<std::int32_t> flags(cells.size_with_ghosts(), tags ? 0 : (1 << cell_bit) - 1);
  const auto set_bit = [&](int block, const op2::Subset& members, int bit) {
    std::int32_t* own = flags.data();
    for (const CellBlock& earlier : mesh.blocks().first(block)) own += earlier.cells.size();
    for (std::int32_t k = 0; k < members.size(); ++k) own[members[k]] |= 1 << bit;
  };
  for (const FacetGroup& group : tagged) set_bit(group.block, group.cells, group.local_facet);
  for (int block = 0; const op2::Subset& members : chosen) set_bit(block++, members, cell_bit);
  op2::update_ghosts(cells.halo(), std::span(flags));
  return flags;
}

std::vector<InteriorFacetGroup> select_facets(const Mesh& mesh, const std::optional<Tags>& tags,
                                              const std::optional<Tags>& plus_cells) {
  const std::vector<std::int32_t> flags = cell_flags(mesh, tags, plus_cells);
  std::vector<InteriorFacetGroup> groups;
  std::int64_t selected = 0, undecided = 0;
  for (const InteriorFacetGroup& group : paired_cells(mesh).groups) {
    const InteriorFacets& all = mesh.interior_facets()[group.pairing];
    std::array<std::vector<std::int32_t>, 2> members;  // as they are, and swapped
    for (std::int32_t k = 0; k < group.facets.size(); ++k) {
      const auto cells = all.cells.row(group.facets[k]);
      if ((flags[cells[0]] >> group.views[0].facet & 1) == 0) continue;
      const int second_is_plus = flags[cells[1]] >> cell_bit;
      undecided += plus_cells && flags[cells[0]] >> cell_bit == second_is_plus ? 1 : 0;
      members[second_is_plus].push_back(group.facets[k]);
    }
    for (const bool swapped : {false, true}) {
      const op2::Subset subset(all.cells.from(), std::move(members[swapped ? 1 : 0]));
      selected += subset.global_size();
      if (subset.global_size() > 0) groups.push_back({group.pairing, group.views, swapped, subset});
    }
  }
  std::int64_t exterior = -2 * selected;
  for (const FacetGroup& group : tags ? mesh.facets(*tags) : std::vector<FacetGroup>())
    exterior += group.cells.global_size();
  if (exterior > 0)
    fail("the tags of an integral over interior facets hold {} exterior facets, which need ds", exterior);
  if (const std::int64_t count = world().sum(undecided); count > 0) {
    fail("plus_side cannot choose a side for {} of {} facets, which have such a cell on both sides or on neither",
         count, selected);
  }
  return groups;
}

std::vector<InteriorFacetGroup> select_over_base(const Mesh& mesh, const std::optional<Tags>& tags,
                                                 const std::optional<Tags>& plus_cells, FacetKind kind) {
  std::vector<InteriorFacetGroup> groups;
  if (kind == FacetKind::horizontal || (kind == FacetKind::any && !tags)) groups = meshing::floors_over(mesh, tags);
  if (plus_cells && !groups.empty())
    fail("plus_side cannot choose a side of a horizontal facet, whose cells are in the same groups; '+' is the lower");
  if (kind == FacetKind::horizontal) return groups;
  const auto below = tags ? std::optional(meshing::interior_tags_below(mesh, *tags)) : std::nullopt;
  std::ranges::copy(meshing::walls_over(mesh, mesh.base()->interior_facets(below, plus_cells)),
                    std::back_inserter(groups));
  return groups;
}

}  // namespace

const std::vector<InteriorFacets>& Mesh::interior_facets() const {
  if (base() == nullptr) return paired_cells(*this).pairings;
  return cache().get<std::vector<InteriorFacets>>("", [&] { return meshing::extruded_pairings(*this); });
}

const std::vector<InteriorFacetGroup>& Mesh::interior_facets(const std::optional<Tags>& tags,
                                                             const std::optional<Tags>& plus_cells,
                                                             FacetKind kind) const {
  meshing::require_facet_kind(*this, kind);
  if (kind > FacetKind::horizontal) fail("the bottom and the top hold no interior facets");
  if (base() == nullptr && !tags && !plus_cells) return paired_cells(*this).groups;
  const std::string key =
      meshing::key_of_tags(tags) + meshing::key_of_tags(plus_cells) + std::to_string(static_cast<int>(kind));
  return cache().get<std::vector<InteriorFacetGroup>>(key, [&] {
    return base() != nullptr ? select_over_base(*this, tags, plus_cells, kind) : select_facets(*this, tags, plus_cells);
  });
}

}  // namespace weft
