#include <weft/mesh/marking.hpp>

#include <weft/base/fail.hpp>
#include <weft/mesh/matching.hpp>
#include <weft/mesh/number_index.hpp>
#include <weft/mesh/routing.hpp>

#include <algorithm>
#include <compare>

namespace weft::meshing {
namespace {

struct FacetName {
  EntityKey key;
  std::uint64_t winding;
  auto operator<=>(const FacetName&) const = default;
};

struct TaggedFacet {
  FacetName name;
  int group;
  auto operator<=>(const TaggedFacet&) const = default;
};

struct Side {
  FacetName name;
  Incidence place;
};

struct BlockMark {
  int block;
  Mark mark;
};

std::vector<TaggedFacet> list_facets(const std::vector<TaggedFacets>& groups, int simplex_vertices) {
  std::vector<TaggedFacet> facets;
  for (const TaggedFacets& group : groups) {
    for (const auto& [list, shifts, width] : {std::tuple(&group.vertices, &group.vertex_shifts, simplex_vertices),
                                              std::tuple(&group.quadrilaterals, &group.quadrilateral_shifts, 4)}) {
      for (std::size_t first = 0; first < list->size(); first += width) {
        const auto numbers = std::span(*list).subspan(first, width);
        EntityKey key = blank_key;
        std::ranges::partial_sort_copy(numbers, key);
        const std::uint64_t winding = shifts->empty() ? 0 : winding_of(numbers, std::span(*shifts).subspan(first));
        facets.push_back({{key, winding}, group.number});
      }
    }
  }
  return facets;
}

/// The sides whose vertices are all in some tagged facet: few enough to be matched by their keys.
std::vector<Side> candidate_sides(const Part& part, const std::vector<TaggedFacets>& groups) {
  std::vector<std::int64_t> tagged;
  for (const TaggedFacets& group : groups) {
    for (const auto* list : {&group.vertices, &group.quadrilaterals})
      tagged.insert(tagged.end(), list->begin(), list->end());
  }
  tagged = deliver(tagged, meeting_rank).values;
  sort_unique(tagged);
  const auto flags = ask(part.vertex_numbers, meeting_rank, [&](const AdjacencyList<std::int64_t>& asked) {
    return NumberIndex(tagged).contains(asked.values);
  });
  const Topology topology = part.topology();
  const int dim = topology.dimension() - 1;
  std::vector<Side> sides;
  for (const Incidence& place : incidences_among(topology, dim, flags))
    sides.push_back({{entity_key(topology, dim, place), entity_winding(topology, dim, place)}, place});
  return sides;
}

/// The marks for each rank's sides. `facets` is sorted.
AdjacencyList<BlockMark> pair_up(const std::vector<TaggedFacet>& facets, const AdjacencyList<Side>& sides) {
  AdjacencyList<BlockMark> marks;
  std::vector<int> cells(facets.size());
  for (std::size_t rank = 0; rank < sides.size(); ++rank) {
    for (const auto& [name, place] : sides[rank]) {
      for (const TaggedFacet& facet : std::ranges::equal_range(facets, name, {}, &TaggedFacet::name)) {
        marks.values.push_back({place.block, {place.cell, facet.group, place.local}});
        ++cells[&facet - facets.data()];
      }
    }
    marks.end_row();
  }
  for (std::size_t i = 0; i < facets.size(); ++i) {
    if (cells[i] == 1 || cells[i] == 2) continue;
    fail("facet group {} lists the vertices {}, which are a facet of {}", facets[i].group, describe(facets[i].name.key),
         cells[i] == 0 ? "no cell" : fmt::format("{} cells, where the mesh branches or overlaps", cells[i]));
  }
  return marks;
}

/// Finds the cells of a part by their numbers.
class CellFinder {
 public:
  struct Place {
    std::int64_t number;
    int block;
    std::int32_t cell;
  };

  explicit CellFinder(const Part& part) {
    places_.reserve(part.cell_count());
    for (int block = 0; block < std::ssize(part.blocks); ++block) {
      const std::vector<std::int64_t>& numbers = part.blocks[block].numbers;
      for (std::int32_t cell = 0; cell < std::ssize(numbers); ++cell) places_.push_back({numbers[cell], block, cell});
    }
    if (!std::ranges::is_sorted(places_, {}, &Place::number)) std::ranges::sort(places_, {}, &Place::number);
    const auto twin = std::ranges::adjacent_find(places_, {}, &Place::number);
    if (twin != places_.end()) fail("two cells have the number {}", twin->number);
  }

  /// Null if there is no such cell. Fastest for consecutive numbers.
  const Place* find(std::int64_t number) {
    ++last_;
    if (last_ >= places_.size() || places_[last_].number != number) {
      last_ = std::ranges::lower_bound(places_, number, {}, &Place::number) - places_.begin();
    }
    return last_ < places_.size() && places_[last_].number == number ? &places_[last_] : nullptr;
  }

 private:
  std::vector<Place> places_;
  std::size_t last_ = 0;
};

}  // namespace

void mark_cells(Part& part, std::vector<TaggedCells> groups) {
  world().fail_together([&] {
    CellFinder cells(part);
    for (TaggedCells& group : groups) {
      part.labels.cells.push_back({group.number, group.name});
      sort_unique(group.cells);
      for (const std::int64_t number : group.cells) {
        const CellFinder::Place* place = cells.find(number);
        if (place == nullptr) fail("cell group {} lists cell {}, which does not exist", group.number, number);
        part.blocks[place->block].marks.push_back({place->cell, group.number});
      }
    }
  });
}

void mark_facets(Part& part, const std::vector<TaggedFacets>& groups) {
  if (groups.empty()) return;
  for (const TaggedFacets& group : groups) part.labels.facets.push_back({group.number, group.name});
  const auto home = [](const auto& item) { return meeting_rank(item.name.key[0]); };
  std::vector<TaggedFacet> facets = deliver(list_facets(groups, part.topology().dimension()), home).values;
  sort_unique(facets);
  const AdjacencyList<Side> sides = deliver(candidate_sides(part, groups), home);
  AdjacencyList<BlockMark> marks;
  world().fail_together([&] { marks = pair_up(facets, sides); });
  marks = world().exchange(marks);
  for (const auto& [block, mark] : marks.values) part.blocks[block].marks.push_back(mark);
}

}  // namespace weft::meshing
