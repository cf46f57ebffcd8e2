// The members of Mesh that pair the cells on the two sides of each interior facet.
#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>
#include <weft/mesh/mesh_state.hpp>

#include <algorithm>
#include <array>

namespace weft {
namespace {

struct FacetSide {
  std::int64_t cell_number = -1;
  op2::Owner cell{};
  std::int64_t local_facet = 0;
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
  const op2::Map& from_cells = facets.from_cells[0];
  const std::span<const std::int64_t> numbers = mesh.cell_numbers(0);
  for (std::int32_t cell = 0, rank = world().rank(); cell < std::ssize(numbers); ++cell) {
    for (int local = 0; const std::int32_t facet : from_cells.row(cell))
      add(facet, {numbers[cell], {rank, cell}, local++});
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
      fail("a facet of cell {} belongs to more than two cells, so cells of the mesh overlap", *third_cell);
  });
  sides.resize(facets.set.size());
  return sides;
}

InteriorFacets pair_cells(const Mesh& mesh) {
  invariant(mesh.blocks().size() == 1, "a mesh has one type of cell");
  const int facets_per_cell = mesh.dimension() + 1;
  const std::int32_t owned = mesh.blocks()[0].cells.size();
  const std::vector<FacetSides> sides = sides_of_facets(mesh);
  const auto by_kind = bucket<std::int32_t>(facets_per_cell * facets_per_cell, [&](auto add) {
    for (std::int32_t facet = 0; const auto& [plus, minus] : sides) {
      if (minus.cell_number >= 0) add(plus.local_facet * facets_per_cell + minus.local_facet, facet);
      ++facet;
    }
  });

  std::vector<op2::Owner> ghosts;
  std::map<std::pair<int, std::int32_t>, std::int32_t> ghost_indices;
  std::vector<std::int32_t> rows;
  rows.reserve(2 * by_kind.values.size());
  for (const std::int32_t facet : by_kind.values) {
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
  const op2::Set facets(static_cast<std::int32_t>(by_kind.values.size()), "interior facets");
  InteriorFacets result{
      op2::Map(facets, op2::Set(owned, std::move(ghosts), "cells and neighbours"), 2, std::move(rows), "facet cells")};
  for (int kind = 0; kind < std::ssize(by_kind); ++kind) {
    std::vector<std::int32_t> members(by_kind[kind].size());
    std::iota(members.begin(), members.end(), by_kind.offsets[kind]);
    const op2::Subset subset(facets, std::move(members));
    if (subset.global_size() > 0)
      result.groups.push_back({{kind / facets_per_cell, kind % facets_per_cell}, false, subset});
  }
  return result;
}

// A bit for each facet that is in some groups, and then one for the cell itself, for each cell and neighbour.
constexpr int cell_bit = 8;

std::vector<std::int32_t> cell_flags(const Mesh& mesh, const std::optional<Tags>& tags,
                                     const std::optional<Tags>& plus_cells) {
  const op2::Set& cells = mesh.interior_facets().cells.to();
  std::vector<std::int32_t> flags(cells.size_with_ghosts(), tags ? 0 : (1 << cell_bit) - 1);
  const auto set_bit = [&](const op2::Subset& members, int bit) {
    for (std::int32_t k = 0; k < members.size(); ++k) flags[members[k]] |= 1 << bit;
  };
  for (const FacetGroup& group : tags ? mesh.facets(*tags) : std::vector<FacetGroup>())
    set_bit(group.cells, group.local_facet);
  if (plus_cells) set_bit(mesh.cells(*plus_cells)[0], cell_bit);
  op2::update_ghosts(cells.halo(), std::span(flags));
  return flags;
}

std::vector<InteriorFacetGroup> select_facets(const Mesh& mesh, const std::optional<Tags>& tags,
                                              const std::optional<Tags>& plus_cells) {
  const InteriorFacets& all = mesh.interior_facets();
  const std::vector<std::int32_t> flags = cell_flags(mesh, tags, plus_cells);
  std::vector<InteriorFacetGroup> groups;
  std::int64_t selected = 0, undecided = 0;
  for (const InteriorFacetGroup& group : all.groups) {
    std::array<std::vector<std::int32_t>, 2> members;  // as they are, and swapped
    for (std::int32_t k = 0; k < group.facets.size(); ++k) {
      const auto cells = all.cells.row(group.facets[k]);
      if ((flags[cells[0]] >> group.local_facets[0] & 1) == 0) continue;
      const int second_is_plus = flags[cells[1]] >> cell_bit;
      undecided += plus_cells && flags[cells[0]] >> cell_bit == second_is_plus ? 1 : 0;
      members[second_is_plus].push_back(group.facets[k]);
    }
    for (const bool swapped : {false, true}) {
      const op2::Subset subset(all.cells.from(), std::move(members[swapped ? 1 : 0]));
      selected += subset.global_size();
      if (subset.global_size() > 0) groups.push_back({group.local_facets, swapped, subset});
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

}  // namespace

const InteriorFacets& Mesh::interior_facets() const {
  return cache().get<InteriorFacets>("", [&] { return pair_cells(*this); });
}

const std::vector<InteriorFacetGroup>& Mesh::interior_facets(const std::optional<Tags>& tags,
                                                             const std::optional<Tags>& plus_cells) const {
  if (!tags && !plus_cells) return interior_facets().groups;
  std::string key;
  for (const std::optional<Tags>& groups : {tags, plus_cells}) {
    for (const Tag& tag : groups ? groups->list : std::vector<Tag>()) {
      const auto* name = std::get_if<std::string>(&tag.value);
      key += name != nullptr ? fmt::format("{}:{}", name->size(), *name) : fmt::format("{},", std::get<int>(tag.value));
    }
    key += groups ? ";" : "-";
  }
  return cache().get<std::vector<InteriorFacetGroup>>(key, [&] { return select_facets(*this, tags, plus_cells); });
}

}  // namespace weft
