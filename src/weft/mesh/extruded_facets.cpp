#include <weft/mesh/extruded_facets.hpp>

#include <weft/mesh/reference_cell.hpp>

namespace weft::meshing {
namespace {

op2::Subset whole_columns(const op2::Set& set, const op2::Subset& columns) { return {set, columns, 0, set.layers()}; }

op2::Subset tagged_columns(const Mesh& extruded, int block, const std::optional<Tags>& cell_tags) {
  const Mesh& base = *extruded.base();
  return cell_tags ? base.cells(*cell_tags)[block] : op2::Subset(base.blocks()[block].cells);
}

int bottom_facet(const Mesh& extruded, int block) { return facet_count(extruded.blocks()[block].type) - 2; }

FacetView extruded_view(FacetView below) { return {below.facet, below.symmetry == 0 ? 0 : mirrored_wall()}; }

}  // namespace

FacetKind kind_of_facet(CellType extruded, int facet) {
  const int bottom = facet_count(extruded) - 2;
  return facet < bottom ? FacetKind::vertical : facet == bottom ? FacetKind::bottom : FacetKind::top;
}

int mirrored_wall() {
  const auto& all = symmetries(CellType::quadrilateral);
  return static_cast<int>(std::ranges::find(all, std::vector{1, 0, 3, 2}) - all.begin());
}

std::vector<FacetGroup> sides_over(const Mesh& extruded, const std::vector<FacetGroup>& below) {
  std::vector<FacetGroup> groups;
  groups.reserve(below.size());
  for (const auto& [block, facet, columns] : below)
    groups.push_back({block, facet, whole_columns(extruded.blocks()[block].cells, columns)});
  return groups;
}

std::vector<FacetGroup> lids_over(const Mesh& extruded, FacetKind kind, const std::optional<Tags>& cell_tags) {
  std::vector<FacetGroup> groups;
  for (int block = 0; block < std::ssize(extruded.blocks()); ++block) {
    const op2::Subset columns = tagged_columns(extruded, block, cell_tags);
    for (const bool is_top : {false, true}) {
      if (columns.global_size() == 0 || kind == (is_top ? FacetKind::bottom : FacetKind::top)) continue;
      const int layer = is_top ? extruded.layers() - 1 : 0;
      groups.push_back({block, bottom_facet(extruded, block) + (is_top ? 1 : 0),
                        op2::Subset(extruded.blocks()[block].cells, columns, layer, layer + 1)});
    }
  }
  return groups;
}

std::vector<InteriorFacets> extruded_pairings(const Mesh& extruded) {
  const Mesh& base = *extruded.base();
  const int layers = extruded.layers();
  std::vector<std::int32_t> first_columns{0};
  for (const CellBlock& block : base.blocks()) first_columns.push_back(first_columns.back() + block.cells.size());
  const op2::ExtrudedSet cells(
      base.interior_facets().empty() ? op2::Set(first_columns.back()) : base.interior_facets()[0].cells.to(), layers,
      "cells and neighbours");

  std::vector<InteriorFacets> pairings;
  const auto add = [&](std::array<int, 2> blocks, const op2::Set& below, FacetKind kind, int turned_side,
                       const auto& row) {
    std::vector<std::int32_t> bottom;
    bottom.reserve(std::size_t{2} * below.size());
    for (std::int32_t k = 0; k < below.size(); ++k) bottom.insert(bottom.end(), {row(k, 0), row(k, 1)});
    const op2::ExtrudedSet facets(below, kind == FacetKind::vertical ? layers : layers - 1, "interior facets");
    pairings.push_back(
        {blocks, op2::ExtrudedMap(facets, cells, 2, std::move(bottom), {1, 1}, "facet cells"), turned_side, kind});
  };
  for (const InteriorFacets& below : base.interior_facets()) {
    const bool agree =
        std::ranges::all_of(below.blocks, [&](int block) { return is_simplex(base.blocks()[block].type); });
    add(below.blocks, below.cells.from(), FacetKind::vertical, agree ? -1 : below.turned_side,
        [&](std::int32_t facet, int side) { return below.cells.row(facet)[side] * layers; });
  }
  for (int block = 0; layers > 1 && block < std::ssize(base.blocks()); ++block) {
    add({block, block}, base.blocks()[block].cells, FacetKind::horizontal, -1,
        [&](std::int32_t column, int side) { return (first_columns[block] + column) * layers + side; });
  }
  return pairings;
}

std::vector<InteriorFacetGroup> walls_over(const Mesh& extruded, const std::vector<InteriorFacetGroup>& below) {
  std::vector<InteriorFacetGroup> groups;
  groups.reserve(below.size());
  for (const auto& [pairing, views, swapped, facets] : below) {
    groups.push_back({pairing,
                      {extruded_view(views[0]), extruded_view(views[1])},
                      swapped,
                      whole_columns(extruded.interior_facets()[pairing].cells.from(), facets)});
  }
  return groups;
}

std::vector<InteriorFacetGroup> floors_over(const Mesh& extruded, const std::optional<Tags>& cell_tags) {
  std::vector<InteriorFacetGroup> groups;
  for (int block = 0; block < std::ssize(extruded.blocks()); ++block) {
    const op2::Subset columns = tagged_columns(extruded, block, cell_tags);
    if (extruded.layers() == 1 || columns.global_size() == 0) continue;
    const int pairing = static_cast<int>(extruded.base()->interior_facets().size()) + block,
              bottom = bottom_facet(extruded, block);
    groups.push_back({pairing,
                      {{{bottom + 1}, {bottom}}},
                      false,
                      whole_columns(extruded.interior_facets()[pairing].cells.from(), columns)});
  }
  return groups;
}

}  // namespace weft::meshing
